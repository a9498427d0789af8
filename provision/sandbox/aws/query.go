package aws

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"slices"
	"strconv"

	"github.com/shiftwiz/shiftwiz/provision/sandbox/internal/wire"
)

// formOperation reads form parameters, and returns the members of its result.
type formOperation func(*call) ([]node, error)

// queryProtocol is the protocol of IAM and STS.
type queryProtocol struct {
	namespace  string
	operations map[string]formOperation
}

var stsProtocol = queryProtocol{"https://sts.amazonaws.com/doc/2011-06-15/", map[string]formOperation{
	"GetCallerIdentity": func(c *call) ([]node, error) {
		caller, _ := c.issuer.accessKey(c.keyID)
		session, principal := c.issuer.callerARNs()
		if role := c.issuer.Role(principal); role != nil {
			caller = cmp.Or(caller, &user{ARN: session, ID: role.ID + ":sandbox"})
		}
		caller = cmp.Or(caller, &user{ARN: session, ID: "AIDASANDBOXUSER000000"})
		return []node{text("Arn", caller.ARN), text("UserId", caller.ID), text("Account", AccountID)}, nil
	},
}}

func (queryProtocol) action(q *Request) string { return q.get("Action") }

func (queryProtocol) unknownKey() error {
	return refuse(http.StatusForbidden, "InvalidClientTokenId", "The security token included in the request is invalid.")
}

func (p queryProtocol) answer(c *call) (wire.Reply, error) {
	operation, ok := p.operations[c.Action]
	if !ok {
		return wire.Reply{}, invalid("InvalidAction", "Could not find operation %s for version %s", c.Action, c.get("Version"))
	}
	result, err := operation(c)
	if err != nil {
		return wire.Reply{}, err
	}
	root := element(c.Action+"Response", element(c.Action+"Result", result...), element("ResponseMetadata", text("RequestId", c.id)))
	return c.reply(http.StatusOK, "text/xml", root.in(p.namespace).document()), nil
}

func (p queryProtocol) refusal(q *Request, f *fault) wire.Reply {
	errorType := "Sender"
	if f.status >= http.StatusInternalServerError {
		errorType = "Receiver"
	}
	root := element("ErrorResponse",
		element("Error", text("Type", errorType), text("Code", f.code), text("Message", f.message)), text("RequestId", q.id))
	return q.reply(f.status, "text/xml", root.in(p.namespace).document())
}

func (q *Request) get(name string) string { return q.form.Get(name) }

func (q *Request) getOr(name, fallback string) string { return cmp.Or(q.get(name), fallback) }

// members returns prefix.1, prefix.2 and so on, while the request has a parameter with that name followed by suffix.
func (q *Request) members(prefix, suffix string) []string {
	var names []string
	for i := 1; q.form.Has(prefix + "." + strconv.Itoa(i) + suffix); i++ {
		names = append(names, prefix+"."+strconv.Itoa(i))
	}
	return names
}

func (q *Request) list(prefix string) []string {
	var values []string
	for _, name := range q.members(prefix, "") {
		values = append(values, q.get(name))
	}
	return values
}

func (q *Request) tagList(prefix string) []tag {
	var list []tag
	for _, name := range q.members(prefix, ".Key") {
		list = append(list, tag{q.get(name + ".Key"), q.get(name + ".Value")})
	}
	return list
}

// page returns at most size of the keys, in order, and a token for the rest.
// The token names a key, so that a change between pages skips nothing.
func page(keys []string, token string, size int) (found []string, next string, ok bool) {
	after, err := base64.RawURLEncoding.DecodeString(token)
	if err != nil {
		return nil, "", false
	}
	keys = slices.DeleteFunc(slices.Sorted(slices.Values(keys)), func(key string) bool { return key <= string(after) })
	if len(keys) <= size {
		return keys, "", true
	}
	return keys[:size], base64.RawURLEncoding.EncodeToString([]byte(keys[size-1])), true
}
