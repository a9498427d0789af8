//go:build conformance

package conformance

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
)

// undeclaredParameters lists the query parameters that the OpenAPI files omit, with the reason for sending each.
var undeclaredParameters = map[string]string{
	"GET " + clustersAPI + "/versions?product":                                    "Red Hat's clients send it to get the versions of HCP",
	"GET " + clustersAPI + "/aws_inquiries/sts_credential_requests?is_hypershift": "it chooses between the operators of HCP and of classic",
	"GET " + accountsAPI + "/organizations/{}/quota_cost?fetchCloudAccounts":      "it adds a quota's billing accounts",
	"GET " + accountsAPI + "/organizations/{}/quota_cost?fetchRelatedResources":   "it adds the resources that a quota covers",
	"POST " + clustersAPI + "/clusters?dryRun":                                    "rosa sends it for create cluster --dry-run",
	"POST " + clusterPath + "/upgrade_policies?dryRun":                            "rosa sends it to learn which gates an upgrade requires",
	"POST " + clusterPath + "/control_plane/upgrade_policies?dryRun":              "rosa sends it for HCP too",
}

// wrappedLists lists, by schema, the properties that are declared as arrays but that OCM's own SDK writes and reads as {"items": [...]}.
var wrappedLists = map[string]string{"Cluster": "ingresses", "HTPasswdIdentityProvider": "users"}

// contract is a strict version of a service's OpenAPI files.
type contract struct {
	paths map[string]*openapi3.PathItem
	// usedExceptions records the exceptions that an exchange has needed.
	usedExceptions map[string]bool
}

func loadContract(t *testing.T) contract {
	t.Helper()
	c := contract{map[string]*openapi3.PathItem{}, map[string]bool{}}
	for _, service := range []string{"clusters_mgmt", "accounts_mgmt"} {
		document, err := openapi3.NewLoader().LoadFromData(ocmSDK.read(t, "openapi/"+service+"/v1/openapi.json"))
		must(t, err)
		if service == "clusters_mgmt" {
			wrapLists(document.Components.Schemas)
		}
		c.add(document)
	}
	return c
}

func (c contract) add(document *openapi3.T) {
	closed := map[*openapi3.Schema]bool{}
	for path, item := range document.Paths.Map() {
		c.paths[path] = item
		for _, operation := range item.Operations() {
			closeSchema(jsonSchema(requestContent(operation)), closed)
			for _, response := range operation.Responses.Map() {
				closeSchema(jsonSchema(response.Value.Content), closed)
			}
		}
	}
}

func wrapLists(schemas openapi3.Schemas) {
	for schema, name := range wrappedLists {
		properties := schemas[schema].Value.Properties
		properties[name] = openapi3.NewObjectSchema().WithPropertyRef("items", properties[name]).
			WithProperty("kind", openapi3.NewStringSchema()).WithProperty("href", openapi3.NewStringSchema()).NewRef()
	}
}

// closeSchema makes a schema reject unknown properties. The OpenAPI files allow them, and OCM's files
// do not even declare that a schema with properties is an object.
func closeSchema(ref *openapi3.SchemaRef, closed map[*openapi3.Schema]bool) {
	if ref == nil || closed[ref.Value] {
		return
	}
	schema := ref.Value
	closed[schema] = true
	// A closed base schema would reject the properties that this schema adds, so the two are merged.
	for _, base := range schema.AllOf {
		closeSchema(base, closed)
		for name, property := range base.Value.Properties {
			schema.WithPropertyRef(name, property)
		}
		schema.Required = append(schema.Required, base.Value.Required...)
	}
	schema.AllOf = nil
	if len(schema.Properties) > 0 {
		schema.Type = &openapi3.Types{openapi3.TypeObject}
		schema.WithoutAdditionalProperties()
	}
	for _, property := range schema.Properties {
		closeSchema(property, closed)
	}
	closeSchema(schema.Items, closed)
	closeSchema(schema.AdditionalProperties.Schema, closed)
}

func requestContent(operation *openapi3.Operation) openapi3.Content {
	if operation.RequestBody == nil {
		return nil
	}
	return operation.RequestBody.Value.Content
}

func jsonSchema(content openapi3.Content) *openapi3.SchemaRef {
	if media := content["application/json"]; media != nil {
		return media.Schema
	}
	return nil
}

// match finds the matching declared path with the fewest parameters. In the name, each parameter is written as {}.
func (c contract) match(path string) (name, template string) {
	for candidate := range c.paths {
		if blanked, ok := fits(candidate, path); ok && (name == "" || strings.Count(blanked, "{}") < strings.Count(name, "{}")) {
			name, template = blanked, candidate
		}
	}
	return name, template
}

func fits(template, path string) (blanked string, ok bool) {
	want, got := strings.Split(template, "/"), strings.Split(path, "/")
	if len(want) != len(got) {
		return "", false
	}
	for i := range want {
		if strings.HasPrefix(want[i], "{") && got[i] != "" {
			want[i] = "{}"
		} else if want[i] != got[i] {
			return "", false
		}
	}
	return strings.Join(want, "/"), true
}

// check returns the name of the exchange's operation, and every way in which the exchange violates the contract.
func (c contract) check(e exchange) (name string, err error) {
	target, err := url.Parse(e.target)
	if err != nil {
		return "", err
	}
	path, template := c.match(target.Path)
	if path == "" {
		return "", errors.New("the path is not declared")
	}
	operation := c.paths[template].GetOperation(e.method)
	if operation == nil {
		return "", errors.New("the method is not declared")
	}
	name = e.method + " " + path
	reply := checkReply
	if target.Query().Has("dryRun") {
		reply = c.checkDryRun
	}
	return name, errors.Join(checkPath(operation, template, target.Path), c.checkQuery(name, operation, target.RawQuery),
		checkBody("the request", requestContent(operation), e.request, openapi3.VisitAsRequest()), reply(operation, e))
}

// checkDryRun accepts the two replies to dryRun that the OpenAPI files omit: no content, and an error
// whose details list version gates, which is how rosa reads them.
func (c contract) checkDryRun(operation *openapi3.Operation, e exchange) error {
	if e.status == http.StatusNoContent {
		return checkBody("the reply", nil, e.reply)
	}
	var reply map[string]any
	if err := json.Unmarshal([]byte(e.reply.text), &reply); err != nil {
		return fmt.Errorf("the reply is not JSON: %w", err)
	}
	var errs []error
	if gates, listed := reply["details"].([]any); listed {
		schema := jsonSchema(requestContent(c.paths[clustersAPI+"/version_gates"].Post))
		for _, gate := range gates {
			errs = append(errs, validate("a gate", schema, gate))
		}
		delete(reply, "details")
	}
	rest, err := json.Marshal(reply)
	e.reply.text = string(rest)
	return errors.Join(append(errs, err, checkReply(operation, e))...)
}

func checkPath(operation *openapi3.Operation, template, path string) error {
	var errs []error
	values := strings.Split(path, "/")
	for i, word := range strings.Split(template, "/") {
		if declared := operation.Parameters.GetByInAndName(openapi3.ParameterInPath, strings.Trim(word, "{}")); declared != nil {
			errs = append(errs, validate("the parameter "+declared.Name, declared.Schema, values[i]))
		}
	}
	return errors.Join(errs...)
}

func (c contract) checkQuery(name string, operation *openapi3.Operation, raw string) error {
	query, err := url.ParseQuery(raw)
	errs := []error{err}
	for _, ref := range operation.Parameters {
		if p := ref.Value; p.In == openapi3.ParameterInQuery && p.Required && !query.Has(p.Name) {
			errs = append(errs, fmt.Errorf("the parameter %s is missing", p.Name))
		}
	}
	for key, values := range query {
		switch declared := operation.Parameters.GetByInAndName(openapi3.ParameterInQuery, key); {
		case len(values) > 1:
			errs = append(errs, fmt.Errorf("the parameter %s is repeated", key))
		case declared != nil:
			// Numbers and booleans are spelt as in JSON, and any other text stays a string.
			var value any = values[0]
			if schema := declared.Schema.Value; !schema.Type.Is(openapi3.TypeString) {
				_ = json.Unmarshal([]byte(values[0]), &value)
			}
			errs = append(errs, validate("the parameter "+key, declared.Schema, value))
		case undeclaredParameters[name+"?"+key] != "":
			c.usedExceptions[name+"?"+key] = true
		default:
			errs = append(errs, fmt.Errorf("the parameter %s is not declared", key))
		}
	}
	return errors.Join(errs...)
}

func checkReply(operation *openapi3.Operation, e exchange) error {
	declared := operation.Responses.Status(e.status)
	// The default response describes an error, so it does not cover an undeclared success status.
	if declared == nil && e.status >= http.StatusBadRequest {
		declared = operation.Responses.Default()
	}
	if declared == nil {
		return fmt.Errorf("the status %d is not declared", e.status)
	}
	return checkBody("the reply", declared.Value.Content, e.reply)
}

func checkBody(what string, content openapi3.Content, b body, options ...openapi3.SchemaValidationOption) error {
	schema := jsonSchema(content)
	switch {
	case schema == nil && b.text == "":
		return nil
	case schema == nil:
		return fmt.Errorf("%s has a body, and none is declared", what)
	case strings.TrimSuffix(b.contentType, "; charset=utf-8") != "application/json":
		return fmt.Errorf("%s has the content type %q", what, b.contentType)
	}
	var value any
	if err := json.Unmarshal([]byte(b.text), &value); err != nil {
		return fmt.Errorf("%s is not JSON: %w", what, err)
	}
	return validate(what, schema, value, options...)
}

func validate(what string, schema *openapi3.SchemaRef, value any, options ...openapi3.SchemaValidationOption) error {
	// The library's default message prints the whole schema, which is pages long.
	brief := openapi3.SetSchemaErrorMessageCustomizer(func(err *openapi3.SchemaError) string {
		return "/" + strings.Join(err.JSONPointer(), "/") + ": " + err.Reason
	})
	options = append(options, openapi3.MultiErrors(), openapi3.EnableFormatValidation(), brief)
	if err := schema.Value.VisitJSON(value, options...); err != nil {
		return fmt.Errorf("%s: %w", what, err)
	}
	return nil
}
