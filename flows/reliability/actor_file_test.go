package reliability

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
	"github.com/shiftwiz/shiftwiz/flows/spec"
)

const userMachineType = "m5.xlarge"

// storyFile is the editable part of the user's file. It has a variant, 1 or 2, for each entry, such as "pool a".
type storyFile map[string]int

// fixedEntries are never removed from the file.
var fixedEntries = []string{"tag team", "provider local", "user ann"}

func firstFile(s actorSubject) storyFile {
	switch {
	case s.rolesOnly:
		return storyFile{"tag team": 1}
	case s.aro:
		return storyFile{"tag team": 1, "ingress one": 1, "ingress two": 0}
	}
	return storyFile{"pool a": 1, "pool b": 0, "provider local": 1, "user ann": 1, "user bob": 0, "provider hub": 1,
		"member ann": 1, "member bob": 0, "ingress one": 0}
}

func oneOf[T comparable](random *rand.Rand, values ...T) T { return values[random.IntN(len(values))] }

// edit adds, changes and removes entries. Variant 0 means that the entry is omitted.
func (f storyFile) edit(random *rand.Rand) {
	for range 3 {
		entry := oneOf(random, slices.Sorted(maps.Keys(f))...)
		if f[entry] > 0 && !slices.Contains(fixedEntries, entry) && random.IntN(3) > 0 {
			f[entry] = 0
		} else {
			f[entry] = f[entry]%2 + 1
		}
	}
}

// names lists the file's entries of one type.
func (f storyFile) names(entryType string) (all []string) {
	for _, entry := range slices.Sorted(maps.Keys(f)) {
		if name, ok := strings.CutPrefix(entry, entryType+" "); ok && f[entry] > 0 {
			all = append(all, name)
		}
	}
	return all
}

func (f storyFile) String() string {
	var entries []string
	for _, entry := range slices.Sorted(maps.Keys(f)) {
		if f[entry] > 0 {
			entries = append(entries, fmt.Sprint(entry, "=", f[entry]))
		}
	}
	return strings.Join(entries, ", ")
}

func (f storyFile) spec(s actorSubject, secrets [2]spec.Path) spec.Spec {
	each := func(entryType string, item func(name string, variant int) string) (text string) {
		for _, name := range f.names(entryType) {
			text += item(name, f[entryType+" "+name]) + ", "
		}
		return text
	}
	text := "apiVersion: shiftwiz/v1\nname: c\n" + s.header
	if variant := f["tag team"]; variant > 0 {
		text += fmt.Sprintf("tags: {team: t%d}\n", variant)
	}
	if profiles := each("ingress", func(name string, variant int) string {
		return fmt.Sprintf("{name: %s, domain: %[1]s.example.org, visibility: Public, replicas: %d}", name, variant)
	}); profiles != "" {
		text += "ingress: [" + profiles + "]\n"
	}
	if s.pools != "" {
		text += "pools: [{name: " + basePool + ", machineType: " + userMachineType + "}, "
		text += each("pool", func(name string, variant int) string {
			return fmt.Sprintf("{name: %s, machineType: %s, replicas: %d}", name, userMachineType, variant)
		}) + "]\n"
		text += "identityProviders: [" + each("provider", func(name string, variant int) string {
			if name == "hub" {
				return fmt.Sprintf("{name: hub, github: {clientID: client%d, clientSecret: {file: %q}, organizations: [acme]}}",
					variant, secrets[0])
			}
			return "{name: local, htpasswd: {users: [" + each("user", func(name string, variant int) string {
				return fmt.Sprintf("{name: %s, password: {file: %q}}", name, secrets[variant-1])
			}) + "]}}"
		}) + "]\n"
	}
	if members := f.names("member"); len(members) > 0 {
		text += "groups: {cluster-admins: [" + strings.Join(members, ", ") + "]}\n"
	}
	return flowtest.Must(spec.Load("c.yaml", strings.NewReader(text), "")).Spec
}
