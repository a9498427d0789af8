package aws

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const externalIDKey = "sts:ExternalId"

// oneOrMore decodes a policy element that is either a single value or a list.
type oneOrMore[T any] []T

func (list *oneOrMore[T]) UnmarshalJSON(text []byte) error {
	if strings.HasPrefix(string(text), "[") {
		return json.Unmarshal(text, (*[]T)(list))
	}
	*list = make([]T, 1)
	return json.Unmarshal(text, &(*list)[0])
}

// conditionValue is a string, number or boolean, as text.
type conditionValue string

func (v *conditionValue) UnmarshalJSON(text []byte) error {
	if *v = conditionValue(text); strings.HasPrefix(string(text), `"`) {
		return json.Unmarshal(text, (*string)(v))
	}
	return nil
}

// principals is a statement's Principal. A bare "*" names no specific principal, so it decodes as empty.
type principals map[string]oneOrMore[string]

func (p *principals) UnmarshalJSON(text []byte) error {
	if string(text) == `"*"` {
		return nil
	}
	return json.Unmarshal(text, (*map[string]oneOrMore[string])(p))
}

type statement struct {
	Effect    string
	Action    oneOrMore[string]
	Principal principals
	Condition map[string]map[string]oneOrMore[conditionValue]
}

type policyDocument struct{ Statement oneOrMore[statement] }

func parsePolicy(what, text string) (document policyDocument, _ error) {
	if err := json.Unmarshal([]byte(text), &document); err != nil {
		return policyDocument{}, fmt.Errorf("read %s: %w", what, err)
	}
	return document, nil
}

// equalTo returns the values that the statement's conditions accept for a key.
func (s statement) equalTo(key string) []conditionValue {
	return slices.Concat(s.Condition["StringEquals"][key], s.Condition["ForAnyValue:StringEquals"][key])
}

// samePrincipal can also accept any other role in the account of the wanted role.
func samePrincipal(live, wanted string, anyRoleOfAccount bool) bool {
	account, _, _ := strings.Cut(wanted, ":role/")
	return live == wanted || anyRoleOfAccount && strings.HasPrefix(live, account+":role/")
}

// trustGap describes something that the wanted trust policy allows and the live policy does not, or returns "".
func trustGap(live, wanted string, anyRoleOfAccount bool) (string, error) {
	have, err := parsePolicy("the role's trust policy", live)
	if err != nil {
		return "", err
	}
	want, err := parsePolicy("the service's trust policy", wanted)
	if err != nil {
		return "", err
	}
	for _, w := range want.Statement {
		for _, class := range slices.Sorted(maps.Keys(w.Principal)) {
			for _, principal := range w.Principal[class] {
				if gap := have.gap(w, class, principal, anyRoleOfAccount); gap != "" {
					return gap, nil
				}
			}
		}
	}
	return "", nil
}

func (d policyDocument) gap(want statement, class, principal string, anyRoleOfAccount bool) string {
	gap := "does not trust " + principal
	for _, s := range d.Statement {
		trusted := slices.ContainsFunc(s.Principal[class], func(p string) bool { return samePrincipal(p, principal, anyRoleOfAccount) })
		if s.Effect != "Allow" || !trusted || !covers(s.Action, want.Action) {
			continue
		}
		if gap = s.conditionGap(want); gap == "" {
			break
		}
	}
	return gap
}

func (s statement) conditionGap(want statement) string {
	if len(s.Condition["StringEquals"][externalIDKey]) > 0 && len(want.Condition["StringEquals"][externalIDKey]) == 0 {
		return "requires an external id, but the spec has none"
	}
	for key, values := range want.Condition["StringEquals"] {
		if !covers(s.equalTo(key), values) {
			return "does not have the expected " + key + " in its trust policy"
		}
	}
	return ""
}

func covers[T comparable](have, want []T) bool {
	return !slices.ContainsFunc(want, func(w T) bool { return !slices.Contains(have, w) })
}

// WithExternalID adds an external id condition to every statement of a trust policy, and changes nothing else.
func WithExternalID(trust, id string) (string, error) {
	document, statements, err := statementsOf(trust)
	if err != nil {
		return "", err
	}
	// Encoding a string, or values that were just decoded, cannot fail.
	for _, s := range statements {
		conditions := map[string]jsonObject{"StringEquals": {}}
		if existing := s["Condition"]; existing != nil {
			if err := json.Unmarshal(existing, &conditions); err != nil {
				return "", fmt.Errorf("read the service's trust policy: %w", err)
			}
		}
		conditions["StringEquals"][externalIDKey], _ = json.Marshal(id)
		s["Condition"], _ = json.Marshal(conditions)
	}
	return withStatements(document, statements), nil
}
