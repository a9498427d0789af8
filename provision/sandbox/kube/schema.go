package kube

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

type kind string

const (
	text    kind = "string"
	integer kind = "integer"
	object  kind = "object"
	array   kind = "array"
	// opaque is stored whole and unchecked.
	opaque kind = "opaque"
)

// shape is the schema of one value.
type shape struct {
	kind   kind
	fields members
	// item is the shape of an array's elements, or of a map's values.
	item *shape
	// An atomic object has one owner, and is replaced whole.
	atomic   bool
	required bool
	enum     []string
	fallback string
}

type members map[string]shape

func objectOf(fields members) shape { return shape{kind: object, fields: fields} }

func choice(fallback string, values ...string) shape {
	return shape{kind: text, enum: values, fallback: fallback}
}

func required(s shape) shape {
	s.required = true
	return s
}

var (
	textShape   = shape{kind: text}
	opaqueShape = shape{kind: opaque}
	textMap     = shape{kind: object, item: &textShape}
	textList    = shape{kind: array, item: &textShape}

	selectorShape = shape{kind: object, atomic: true, fields: members{
		"matchLabels": textMap,
		"matchExpressions": {kind: array, item: new(objectOf(members{
			"key": required(textShape), "operator": required(textShape), "values": textList,
		}))},
	}}

	loadBalancerShape = objectOf(members{
		"scope":               required(choice("", internal, external)),
		"dnsManagementPolicy": choice("Managed", "Managed", "Unmanaged"),
		"allowedSourceRanges": textList,
		"providerParameters": objectOf(members{
			"type": required(choice("", "AWS", "Azure", "BareMetal", "GCP", "Nutanix", "OpenStack", "VSphere", "IBM")),
			"aws": objectOf(members{
				"type": required(choice("", "Classic", "NLB")), "classicLoadBalancer": opaqueShape, "networkLoadBalancer": opaqueShape,
			}),
			"gcp": opaqueShape, "ibm": opaqueShape, "openstack": opaqueShape,
		}),
	})

	specShape = objectOf(members{
		"domain": textShape, "replicas": {kind: integer}, "routeSelector": selectorShape, "namespaceSelector": selectorShape,
		"defaultCertificate": {kind: object, atomic: true, fields: members{"name": textShape}},
		"endpointPublishingStrategy": objectOf(members{
			"type":         required(choice("", loadBalanced, "HostNetwork", "Private", "NodePortService")),
			"loadBalancer": loadBalancerShape, "hostNetwork": opaqueShape, "nodePort": opaqueShape, "private": opaqueShape,
		}),
		"routeAdmission": objectOf(members{
			"namespaceOwnership": choice("", "InterNamespaceAllowed", "Strict"),
			"wildcardPolicy":     choice("", "WildcardsAllowed", "WildcardsDisallowed"),
		}),
		"closedClientConnectionPolicy":    choice("Continue", "Abort", "Continue"),
		"httpEmptyRequestsPolicy":         choice("Respond", "Respond", "Ignore"),
		"idleConnectionTerminationPolicy": choice("Immediate", "Immediate", "Deferred"),
		"haproxyVersion":                  choice("", "2.8", "3.2"),

		"clientTLS": opaqueShape, "httpCompression": opaqueShape, "httpErrorCodePages": opaqueShape, "httpHeaders": opaqueShape,
		"logging": opaqueShape, "nodePlacement": opaqueShape, "tlsSecurityProfile": opaqueShape, "tuningOptions": opaqueShape,
		"unsupportedConfigOverrides": opaqueShape,
	})

	controllerShape = objectOf(members{
		"apiVersion": textShape, "kind": textShape, "spec": specShape, "status": opaqueShape,
		"metadata": objectOf(members{
			"name": textShape, "namespace": textShape, "uid": textShape, "resourceVersion": textShape, "labels": textMap,
			"annotations": textMap,
			"generation":  {kind: integer}, "creationTimestamp": textShape, "deletionTimestamp": textShape, "finalizers": textList,
			"managedFields": opaqueShape,
		}),
	})
)

// violations contains the errors that were found while checking a value against its schema.
type violations struct {
	unknown []string
	causes  []cause
}

func (f *violations) add(reason, path, format string, args ...any) {
	f.causes = append(f.causes, cause{reason, fmt.Sprintf(format, args...), strings.TrimPrefix(path, ".")})
}

func (s shape) member(name string) (shape, bool) {
	if s.item != nil {
		return *s.item, true
	}
	member, known := s.fields[name]
	return member, known
}

// prune drops nulls and unknown fields, checks types, and sorts keys so that equal values have equal bytes. If whole is set,
// it also applies defaults and the checks that need the complete, merged object.
func (s shape) prune(path string, raw json.RawMessage, whole bool, f *violations) json.RawMessage {
	var err error
	switch s.kind {
	case opaque:
	case integer:
		err = json.Unmarshal(raw, new(int32))
	case text:
		var value string
		if err = json.Unmarshal(raw, &value); err == nil && whole && s.enum != nil && !slices.Contains(s.enum, value) {
			f.add("FieldValueNotSupported", path, "Unsupported value: %q: supported values: %q", value, s.enum)
		}
	case array:
		var items []json.RawMessage
		err = json.Unmarshal(raw, &items)
		for i, item := range items {
			items[i] = s.item.prune(fmt.Sprintf("%s[%d]", path, i), item, whole, f)
		}
		raw = encode(items)
	case object:
		values := map[string]json.RawMessage{}
		if err = json.Unmarshal(raw, &values); values != nil {
			s.pruneMembers(path, values, whole, f)
		}
		raw = encode(values)
	}
	if err != nil {
		f.add("FieldValueTypeInvalid", path, "Invalid value: must be of type %s", s.kind)
	}
	return raw
}

func (s shape) pruneMembers(path string, values map[string]json.RawMessage, whole bool, f *violations) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		member, known := s.member(name)
		if !known {
			f.unknown = append(f.unknown, strings.TrimPrefix(path+"."+name, "."))
		}
		if !known || string(values[name]) == "null" {
			delete(values, name)
			continue
		}
		values[name] = member.prune(path+"."+name, values[name], whole, f)
	}
	for _, name := range slices.Sorted(maps.Keys(s.fields)) {
		switch member := s.fields[name]; {
		case !whole || values[name] != nil:
		case member.fallback != "":
			values[name] = encode(member.fallback)
		case member.required:
			f.add("FieldValueRequired", path+"."+name, "Required value")
		}
	}
}
