package azure

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// route is a supported call. In its pattern, * matches one segment and a leading ** matches a scope.
type route struct {
	method, pattern, action string
	operation               operation
}

// keyed is Graph's way to name an object by an alternate key.
var keyed = regexp.MustCompile(`\((\w+)='([^'/]*)'\)`)

func segments(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
}

// resolve finds the first matching route. It ignores empty segments, which the SDKs send.
func (q *Request) resolve(routes []route) {
	path := q.http.URL.Path
	if q.Service == graphService {
		path = keyed.ReplaceAllString(path, "/$1/$2")
	}
	parts := segments(path)
	for _, r := range routes {
		if r.method == q.http.Method && q.bind(segments(r.pattern), parts) {
			q.route = r
			return
		}
	}
}

func (q *Request) bind(pattern, parts []string) bool {
	var scope, names []string
	if n := len(parts) - len(pattern) + 1; pattern[0] == "**" && n >= 2 && strings.EqualFold(parts[0], "subscriptions") {
		scope, names, parts, pattern = parts[:n], parts[1:2:2], parts[n:], pattern[1:]
	}
	if len(parts) != len(pattern) {
		return false
	}
	for i, word := range pattern {
		if word == "*" {
			names, pattern[i] = append(names, parts[i]), parts[i]
		} else if !strings.EqualFold(word, parts[i]) {
			return false
		}
	}
	q.id, q.names = "/"+strings.Join(slices.Concat(scope, pattern), "/"), names
	if scope != nil {
		q.scope = "/" + strings.Join(scope, "/")
	}
	return true
}

// resourceType returns a type such as Microsoft.Network/virtualNetworks/subnets.
func (r route) resourceType() string {
	words := slices.DeleteFunc(segments(r.pattern), func(word string) bool { return word[0] == '*' || word == "default" })
	if i := slices.Index(words, "providers"); i >= 0 && strings.Contains(r.pattern, "/providers/Microsoft.") {
		return strings.Join(words[i+1:], "/")
	}
	return resourcesProvider + "/" + strings.Join(words, "/")
}

// permission is the action that a role must allow.
func (q *Request) permission() string {
	if q.Action == "RegisterProvider" {
		return q.names[1] + "/register/action"
	}
	if q.Action == "CheckStorageAccountName" {
		return q.route.resourceType() + "/read"
	}
	verbs := map[string]string{
		http.MethodGet: "read", http.MethodPut: "write", http.MethodPatch: "write", http.MethodDelete: "delete", http.MethodPost: "action",
	}
	return q.route.resourceType() + "/" + verbs[q.route.method]
}
