package kube

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

const applyPatch = "application/apply-patch+yaml"

var (
	subdomain = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?(\.[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?)*$`)
	labelText = regexp.MustCompile(`^[A-Za-z0-9]([-_.A-Za-z0-9]{0,61}[A-Za-z0-9])?$`)
)

func invalid(name string, causes []cause) error {
	return refuse(http.StatusUnprocessableEntity, "Invalid", "IngressController.operator.openshift.io %q is invalid", name).because(causes)
}

func qualified(key string) bool {
	if prefix, name, found := strings.Cut(key, "/"); found {
		return subdomain.MatchString(prefix) && labelText.MatchString(name)
	}
	return labelText.MatchString(key)
}

// read returns the metadata of the request's object, and the fields that can be owned.
func (c *call) read(strict bool) (objectMeta, fields, error) {
	var m manifest
	var f violations
	raw, err := yaml.YAMLToJSON(c.body)
	if err != nil {
		return m.Metadata, nil, badRequest("the body cannot be decoded: %v", err)
	}
	raw = controllerShape.prune("", raw, false, &f)
	err = json.Unmarshal(raw, &m)
	meta := m.Metadata
	for key, value := range meta.Labels {
		if !qualified(key) || value != "" && !labelText.MatchString(value) {
			f.add("FieldValueInvalid", "metadata.labels", "Invalid value: %q", key+"="+value)
		}
	}
	for key := range meta.Annotations {
		if !qualified(key) {
			f.add("FieldValueInvalid", "metadata.annotations", "Invalid value: %q", key)
		}
	}
	switch {
	case strict && len(f.unknown) > 0:
		return meta, nil, badRequest("strict decoding error: unknown field %q", f.unknown[0])
	case len(f.causes) > 0:
		return meta, nil, invalid(meta.Name, f.causes)
	case err != nil:
		return meta, nil, badRequest("the body cannot be decoded: %v", err)
	case m.typeMeta != controllerType:
		return meta, nil, badRequest("the body must have apiVersion %s and kind %s", controllerType.APIVersion, controllerType.Kind)
	case cmp.Or(meta.Namespace, operatorNamespace) != operatorNamespace:
		return meta, nil, badRequest("the object's namespace does not match the request's")
	}
	all := fields{}
	all.collect(controllerShape, "", raw)
	maps.DeleteFunc(all, func(path string, _ json.RawMessage) bool {
		return !slices.ContainsFunc([]string{pathOf("spec", ""), pathOf("metadata", "labels", ""), pathOf("metadata", "annotations", "")},
			func(prefix string) bool { return strings.HasPrefix(path, prefix) })
	})
	return meta, all, nil
}

func createController(c *call) (wire.Reply, error) {
	query := c.http.URL.Query()
	meta, wanted, err := c.read(query.Get("fieldValidation") == "Strict")
	if err != nil {
		return wire.Reply{}, err
	}
	if c.cluster.Controllers[meta.Name] != nil {
		return wire.Reply{}, refuse(http.StatusConflict, "AlreadyExists", "%s %q already exists", resourceName, meta.Name)
	}
	agent, _, _ := strings.Cut(c.http.UserAgent(), "/")
	return c.store(newController(meta.Name, c.Now), ownedBy(cmp.Or(query.Get("fieldManager"), agent), byUpdate, wanted))
}

func applyController(c *call) (wire.Reply, error) {
	query := c.http.URL.Query()
	if !strings.HasPrefix(c.http.Header.Get("Content-Type"), applyPatch) {
		return wire.Reply{}, refuse(http.StatusUnsupportedMediaType, "UnsupportedMediaType",
			"the sandbox accepts only patches of type %s", applyPatch)
	}
	if query.Get("fieldManager") == "" {
		return wire.Reply{}, refuse(http.StatusUnprocessableEntity, "Invalid", "fieldManager: Required value: is required for apply patch")
	}
	// An apply is always checked strictly against the schema, regardless of fieldValidation.
	meta, wanted, err := c.read(true)
	switch {
	case err != nil:
		return wire.Reply{}, err
	case meta.Name != c.name:
		return wire.Reply{}, badRequest("the name of the object (%s) does not match the name on the URL (%s)", meta.Name, c.name)
	case meta.ManagedFields != nil:
		return wire.Reply{}, badRequest("metadata.managedFields must be nil")
	}
	current := c.cluster.Controllers[c.name]
	if current == nil {
		current, meta.ResourceVersion = newController(c.name, c.Now), ""
	}
	if err := current.checkPrecondition(meta); err != nil {
		return wire.Reply{}, err
	}
	next, err := current.apply(query.Get("fieldManager"), wanted, query.Get("force") == "true")
	if err != nil {
		return wire.Reply{}, err
	}
	return c.store(current, next)
}

func (c *controller) checkPrecondition(precondition objectMeta) error {
	revision := strconv.Itoa(c.Revision)
	if cmp.Or(precondition.UID, c.UID) != c.UID || cmp.Or(precondition.ResourceVersion, revision) != revision {
		return refuse(http.StatusConflict, "Conflict",
			"Operation cannot be fulfilled on %s %q: the precondition on its UID or resource version failed", resourceName, c.Name)
	}
	return nil
}

// store validates and saves the new state of a controller.
func (c *call) store(current *controller, wanted ownership) (wire.Reply, error) {
	var f violations
	spec, declared := wanted.spec(&f), wanted.declared().Spec.Domain
	next, code := *current, http.StatusOK
	next.ownership, next.Domain = wanted, cmp.Or(declared, c.cluster.Site.AppsDomain)
	switch {
	case !subdomain.MatchString(next.Name):
		f.add("FieldValueInvalid", "metadata.name", "Invalid value: %q: must be a lower-case RFC 1123 subdomain", next.Name)
	case wanted.Fields[pathOf("spec", "domain")] != nil && (!subdomain.MatchString(declared) || len(declared) > 244):
		f.add("FieldValueInvalid", "spec.domain",
			"Invalid value: %q: must be a lower-case RFC 1123 subdomain of at most 244 characters", declared)
	case declared != "" && len("router-"+next.Name+"."+declared) > 253:
		f.add("FieldValueInvalid", "spec.domain", "Invalid value: the router's name and the domain together exceed 253 characters")
	case current.Generation > 0 && next.Domain != current.Domain:
		f.add("FieldValueInvalid", "spec.domain", "Invalid value: %q: the domain cannot be changed", declared)
	}
	if len(f.causes) > 0 {
		return wire.Reply{}, invalid(next.Name, f.causes)
	}
	if current.Generation == 0 {
		code = http.StatusCreated
	}
	if current.Generation == 0 || !bytes.Equal(spec, current.spec(&f)) {
		next.Generation++
	}
	if !bytes.Equal(encode(next), encode(current)) && !c.dryRun {
		next.Changed = c.Now
		c.cluster.save(&next)
	}
	return jsonReply(code, next.output()), nil
}

func deleteController(c *call) (wire.Reply, error) {
	found, err := c.controller()
	if err != nil {
		return wire.Reply{}, err
	}
	var options struct {
		Preconditions objectMeta `json:"preconditions"`
		DryRun        []string   `json:"dryRun"`
	}
	if len(c.body) > 0 && json.Unmarshal(c.body, &options) != nil {
		return wire.Reply{}, badRequest("the body is not a DeleteOptions")
	}
	if err := found.checkPrecondition(options.Preconditions); err != nil {
		return wire.Reply{}, err
	}
	if found.Deleted.IsZero() && !c.dryRun && len(options.DryRun) == 0 {
		found.Deleted = c.Now
		found.Generation++
		c.cluster.save(found)
	}
	return jsonReply(http.StatusOK, found.output()), nil
}
