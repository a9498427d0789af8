package main

import (
	"bytes"
	"io/fs"
	"path"
	"strings"

	"github.com/shiftwiz/shiftwiz/assets"
	"github.com/shiftwiz/shiftwiz/flows"
	"github.com/shiftwiz/shiftwiz/flows/export"
	"github.com/shiftwiz/shiftwiz/flows/spec"
	"github.com/shiftwiz/shiftwiz/state"
	"github.com/shiftwiz/shiftwiz/ui/wizard"
)

// copyStarts lets the wizard start from a copy of each run that exists.
func copyStarts(home state.Home, all []flows.Status) (starts []wizard.Start) {
	for _, s := range all {
		if s.Exists() {
			starts = append(starts, wizard.Start{
				Label: "Copy of " + s.Name, Note: spec.Product(s.Product).Title() + " in " + s.Target.Region + ", under a new name.",
				Load: func() (spec.Spec, error) { return copyOf(home, s.Name) },
			})
		}
	}
	return starts
}

func exampleStarts() (starts []wizard.Start) {
	// Neither a constant pattern nor an embedded file can fail.
	names, _ := fs.Glob(assets.Examples, "examples/*.yaml")
	for _, name := range names {
		text, _ := assets.Examples.ReadFile(name)
		comment, _, _ := strings.Cut(string(text), "\n")
		starts = append(starts, wizard.Start{
			Label: "Example " + strings.TrimSuffix(path.Base(name), ".yaml"), Note: strings.TrimPrefix(comment, "# "),
			Load: func() (spec.Spec, error) {
				file, err := spec.Load(path.Base(name), bytes.NewReader(text), "")
				if err != nil {
					return spec.Spec{}, err
				}
				return file.Spec, nil
			},
		})
	}
	return starts
}

// copyOf is a run's spec without what only one cluster can have. It keeps the name, which the wizard replaces
// along with the values that repeat it. The wizard also drops the secrets that were typed for the run.
func copyOf(home state.Home, name string) (spec.Spec, error) {
	run, err := home.Read(name)
	if err != nil {
		return spec.Spec{}, err
	}
	typed, resolved, err := flows.StoredSpecs(run)
	if err != nil {
		return spec.Spec{}, err
	}
	stated := len(typed.Network.Zones) + len(typed.Network.Subnets) + len(export.Subject{Spec: resolved}.PoolZones())
	if zones := len(resolved.Network.Zones); zones > 0 && stated == 0 {
		// The zones that preflight chose would tie the copy to its region.
		resolved.Network.Zones, resolved.Network.MultiAZ = nil, new(zones > 1)
	}
	return withoutIdentity(export.FromScratch(typed, resolved).Spec), nil
}

func withoutIdentity(s spec.Spec) spec.Spec {
	s.Domain, s.Azure.ManagedResourceGroup, s.Azure.ServicePrincipal = "", "", spec.ServicePrincipal{}
	s.Roles = spec.Roles{
		Ref: s.Roles.Ref, AccountPrefix: s.Roles.AccountPrefix, Path: s.Roles.Path, ExternalID: s.Roles.ExternalID,
		PermissionsBoundary: s.Roles.PermissionsBoundary, OIDC: spec.OIDC{Type: s.Roles.OIDC.Type},
	}
	return s
}
