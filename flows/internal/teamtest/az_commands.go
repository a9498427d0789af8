package teamtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/shiftwiz/shiftwiz/flows/internal/flowtest"
)

// object is a JSON object. The CLI passes on whatever a service returns, so its values have no fixed type.
type object = map[string]any

type azCommand struct {
	usage string
	run   func(*Az, azFlags) (any, error)
}

const (
	networkAPI  = "?api-version=2025-03-01"
	rolesAPI    = "?api-version=2022-04-01"
	assignments = "/providers/Microsoft.Authorization/roleAssignments"
)

// azCommands follows the source of Azure CLI 2.45.
var azCommands = map[string]azCommand{
	"cloud show":   {"", func(az *Az, _ azFlags) (any, error) { return object{"name": az.Cloud}, nil }},
	"account show": {"", func(az *Az, _ azFlags) (any, error) { return object{"id": az.Subscription}, nil }},
	"rest":         {"method url body? headers?", (*Az).rest},
	"aro list": {"", func(az *Az, _ azFlags) (any, error) {
		const clusters = "/providers/Microsoft.RedHatOpenShift/openShiftClusters?api-version=2023-11-22"
		return az.list("/subscriptions/" + az.Subscription + clusters)
	}},
	"resource delete": {"ids api-version", func(az *Az, f azFlags) (any, error) {
		return az.call(http.MethodDelete, f.get("ids")+"?api-version="+f.get("api-version"), nil)
	}},
	"ad app delete": {"id", func(az *Az, f azFlags) (any, error) { return az.call(http.MethodDelete, az.application(f), nil) }},
	"ad app credential delete": {"id key-id", func(az *Az, f azFlags) (any, error) {
		return az.call(http.MethodPost, az.application(f)+"/removePassword", object{"keyId": f.get("key-id")})
	}},
	"role assignment list": {"role scope include-inherited!", func(az *Az, f azFlags) (any, error) {
		all, err := az.list(f.get("scope") + assignments + rolesAPI + "&$filter=atScope()")
		matching := []any{}
		for _, grant := range all {
			if path.Base(query(grant, "roleDefinitionId").(string)) == f.get("role") {
				matching = append(matching, grant)
			}
		}
		return matching, err
	}},
	"role assignment create": {"role scope assignee-object-id assignee-principal-type description", func(az *Az, f azFlags) (any, error) {
		return az.call(http.MethodPut, f.get("scope")+assignments+"/"+uuid.NewString()+rolesAPI, object{"properties": object{
			"roleDefinitionId": "/subscriptions/" + az.Subscription + "/providers/Microsoft.Authorization/roleDefinitions/" + f.get("role"),
			"principalId":      f.get("assignee-object-id"), "principalType": f.get("assignee-principal-type"),
			"description": f.get("description")}})
	}},
	"role assignment delete": {"ids", func(az *Az, f azFlags) (any, error) {
		return az.call(http.MethodDelete, f.get("ids")+rolesAPI, nil)
	}},
	"network vnet update": {"ids address-prefixes+", func(az *Az, f azFlags) (any, error) {
		return az.update(f, func(p object) { p["addressSpace"] = object{"addressPrefixes": f["address-prefixes"]} })
	}},
	"network vnet subnet update": {"ids address-prefixes? route-table? network-security-group?", func(az *Az, f azFlags) (any, error) {
		return az.update(f, func(p object) {
			if prefix := f.get("address-prefixes"); prefix != "" {
				p["addressPrefix"], p["addressPrefixes"] = prefix, nil
			}
			for flag, property := range map[string]string{"route-table": "routeTable", "network-security-group": "networkSecurityGroup"} {
				if id := f.get(flag); id != "" {
					p[property] = object{"id": id}
				}
			}
		})
	}},
	"network nsg rule update": {"ids access direction protocol priority destination-port-ranges+", func(az *Az, f azFlags) (any, error) {
		return az.update(f, func(p object) {
			p["access"], p["direction"], p["protocol"] = f.get("access"), f.get("direction"), f.get("protocol")
			p["priority"] = flowtest.Must(strconv.Atoi(f.get("priority")))
			p["destinationPortRange"], p["destinationPortRanges"] = nil, f["destination-port-ranges"]
		})
	}},
}

func (az *Az) application(f azFlags) string {
	return map[string]string{"AzureCloud": "https://graph.microsoft.com", "AzureUSGovernment": "https://graph.microsoft.us"}[az.Cloud] +
		"/v1.0/applications/" + f.get("id")
}

func (az *Az) call(method, url string, body object) (object, error) {
	text := ""
	if body != nil {
		text = string(flowtest.Must(json.Marshal(body)))
	}
	return az.send(method, url, text, http.Header{})
}

func (az *Az) send(method, url, body string, header http.Header) (result object, err error) {
	status, reply := az.Send(method, url, body, header)
	if status >= http.StatusBadRequest {
		return nil, fmt.Errorf("%s(%s)", http.StatusText(status), strings.TrimSpace(reply))
	}
	return result, json.Unmarshal([]byte(cmp.Or(reply, "null")), &result)
}

// list reads every page, and moves each item's properties to its top level, as the CLI does.
func (az *Az) list(url string) (all []any, err error) {
	for url != "" {
		page, err := az.call(http.MethodGet, url, nil)
		if err != nil {
			return nil, err
		}
		for _, item := range page["value"].([]any) {
			properties := query(item, "properties").(object)
			properties["id"] = query(item, "id")
			all = append(all, properties)
		}
		url, _ = page["nextLink"].(string)
	}
	return all, nil
}

// update reads a network resource, and writes it back with changed properties.
func (az *Az) update(f azFlags, change func(properties object)) (any, error) {
	resource, err := az.call(http.MethodGet, f.get("ids")+networkAPI, nil)
	if err != nil {
		return nil, err
	}
	change(resource["properties"].(object))
	return az.call(http.MethodPut, f.get("ids")+networkAPI, resource)
}

func (az *Az) rest(f azFlags) (any, error) {
	if id, isTags := strings.CutSuffix(f.get("url"), "/providers/Microsoft.Resources/tags/default?api-version=2021-04-01"); isTags {
		return az.patchTags(id, f)
	}
	header := http.Header{}
	if name, value, given := strings.Cut(f.get("headers"), "="); given {
		header.Set(name, value)
	}
	return az.send(strings.ToUpper(f.get("method")), f.get("url"), f.get("body"), header)
}

// patchTags does what ARM's Tags API does, which the sandbox lacks: it works out the new tags, and sends them to the resource's provider.
func (az *Az) patchTags(id string, f azFlags) (any, error) {
	var request struct {
		Operation  string
		Properties struct{ Tags map[string]string }
	}
	if err := json.Unmarshal([]byte(f.get("body")), &request); err != nil || f.get("method") != "patch" {
		return nil, fmt.Errorf("invalid request: %q", f)
	}
	resource, err := az.call(http.MethodGet, id+networkAPI, nil)
	if err != nil {
		return nil, err
	}
	tags := resource["tags"].(object)
	for key, value := range request.Properties.Tags {
		if request.Operation == "Merge" {
			tags[key] = value
		} else if request.Operation == "Delete" && tags[key] == value {
			delete(tags, key)
		}
	}
	return az.call(http.MethodPatch, id+networkAPI, object{"tags": tags})
}
