package kube

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/shiftwiz/shiftwiz/provision"
)

// setAnnotation lists the settings that shiftwiz has applied. Such a setting is cleared when it is removed from the spec. Any other
// setting that the spec omits is left unchanged.
const setAnnotation = "shiftwiz-fields"

// Settings apply to any controller, including the default one. A zero value leaves the setting unchanged.
type Settings struct {
	RouteSelector     string `json:"routeSelector,omitzero"`
	NamespaceSelector string `json:"namespaceSelector,omitzero"`
	Replicas          int    `json:"replicas,omitzero"`
	CertificateSecret string `json:"certificateSecret,omitzero"`
}

// manifest returns the object that applies the settings.
func (s Settings) manifest(name string) (want controller, err error) {
	var routesErr, namespacesErr error
	want.Name, want.Spec.Replicas, want.Spec.Certificate.Name = name, s.Replicas, s.CertificateSecret
	want.Spec.RouteSelector, routesErr = parseSelector(s.RouteSelector)
	want.Spec.NamespaceSelector, namespacesErr = parseSelector(s.NamespaceSelector)
	var set []string
	for _, field := range settingsOf(want) {
		if field.To != "" {
			set = append(set, field.Path)
		}
	}
	want.Annotations = map[string]string{}
	if len(set) > 0 {
		want.Annotations[setAnnotation] = strings.Join(set, ",")
	}
	return want, errors.Join(routesErr, namespacesErr)
}

// settingsOf lists a controller's settings as text, in To.
func settingsOf(c controller) []provision.Field {
	replicas := ""
	if c.Spec.Replicas > 0 {
		replicas = strconv.Itoa(c.Spec.Replicas)
	}
	return []provision.Field{
		{Path: "certificateSecret", To: c.Spec.Certificate.Name},
		{Path: "namespaceSelector", To: formatSelector(c.Spec.NamespaceSelector)},
		{Path: "replicas", To: replicas},
		{Path: "routeSelector", To: formatSelector(c.Spec.RouteSelector)},
	}
}

func drift(live, want controller) (fields []provision.Field) {
	has, set := settingsOf(live), strings.Split(live.Annotations[setAnnotation], ",")
	for i, field := range settingsOf(want) {
		if field.From = has[i].To; field.From != field.To && (field.To != "" || slices.Contains(set, field.Path)) {
			fields = append(fields, field)
		}
	}
	return fields
}

func describe(fields []provision.Field) string {
	paths := make([]string, len(fields))
	for i, field := range fields {
		paths[i] = field.Path
	}
	return "differs from the spec in " + strings.Join(paths, ", ")
}
