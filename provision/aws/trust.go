package aws

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const externalIDKey = "sts:ExternalId"

// oneOrMore reads the policy language's "a value, or a list of them".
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

// principals is a statement's Principal. A bare "*" names nobody in particular, so it reads as empty.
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

// trustGap says what the wanted trust policy grants and the live one does not, or is empty.
func trustGap(live, wanted string, anyRoleOfAccount bool) (string, error) {
	var have, want policyDocument
	if err := json.Unmarshal([]byte(live), &have); err != nil {
		return "", fmt.Errorf("read the role's trust policy: %w", err)
	}
	if err := json.Unmarshal([]byte(wanted), &want); err != nil {
		return "", fmt.Errorf("read the service's trust policy: %w", err)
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
	account, _, _ := strings.Cut(principal, ":role/")
	gap := "does not trust " + principal
	for _, s := range d.Statement {
		trusted := slices.ContainsFunc(s.Principal[class], func(p string) bool {
			return p == principal || anyRoleOfAccount && strings.HasPrefix(p, account+":role/")
		})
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
	equals := s.Condition["StringEquals"]
	if len(equals[externalIDKey]) > 0 && len(want.Condition["StringEquals"][externalIDKey]) == 0 {
		return "demands an external id, and the spec gives none"
	}
	for key, values := range want.Condition["StringEquals"] {
		if !covers(slices.Concat(equals[key], s.Condition["ForAnyValue:StringEquals"][key]), values) {
			return "does not have the expected " + key + " in its trust policy"
		}
	}
	return ""
}

func covers[T comparable](have, want []T) bool {
	return !slices.ContainsFunc(want, func(w T) bool { return !slices.Contains(have, w) })
}

// WithExternalID makes every statement of a trust policy demand the id. All else stays as it is.
func WithExternalID(trust, id string) (string, error) {
	document, statements, err := statementsOf(trust)
	if err != nil {
		return "", err
	}
	// Values that were just decoded, and a string, always encode.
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
	document["Statement"], _ = json.Marshal(statements)
	text, err := json.Marshal(document)
	return string(text), err
}
