package aws

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const anyPrincipal = "*"

// jsonObject preserves every key of a policy or statement, including those that this package does not know.
type jsonObject = map[string]json.RawMessage

// trustEntry is one principal of an Allow statement, or a whole Deny statement.
type trustEntry struct {
	statement
	class, principal string
	// single is a copy of the statement with only this principal.
	single jsonObject
}

func statementsOf(trust string) (document jsonObject, statements oneOrMore[jsonObject], err error) {
	if err = json.Unmarshal([]byte(trust), &document); err == nil {
		err = json.Unmarshal(document["Statement"], &statements)
	}
	if err != nil {
		err = fmt.Errorf("read a trust policy: %w", err)
	}
	return document, statements, err
}

// withStatements replaces a policy's statements, and returns its text.
func withStatements(document jsonObject, statements []jsonObject) string {
	// Encoding values that were just decoded cannot fail.
	document["Statement"], _ = json.Marshal(statements)
	text, _ := json.Marshal(document)
	return string(text)
}

func trustEntries(trust string) (entries []trustEntry, err error) {
	_, statements, err := statementsOf(trust)
	for _, raw := range statements {
		var s statement
		// Encoding values that were just decoded cannot fail.
		text, _ := json.Marshal(raw)
		if err := json.Unmarshal(text, &s); err != nil {
			return nil, fmt.Errorf("read a trust policy: %w", err)
		}
		if s.Effect != "Allow" || len(s.Principal) == 0 {
			entries = append(entries, trustEntry{statement: s, principal: anyPrincipal, single: raw})
			continue
		}
		first := true
		for _, class := range slices.Sorted(maps.Keys(s.Principal)) {
			for _, principal := range s.Principal[class] {
				single := maps.Clone(raw)
				single["Principal"], _ = json.Marshal(map[string]string{class: principal})
				if !first {
					// Statement ids must be unique.
					delete(single, "Sid")
				}
				entries, first = append(entries, trustEntry{s, class, principal, single}), false
			}
		}
	}
	return entries, err
}

// grantedBy reports whether another trust policy allows everything that the entry allows.
func (e trustEntry) grantedBy(trust string, anyRoleOfAccount bool) bool {
	others, _ := trustEntries(trust) // A policy that cannot be parsed grants nothing.
	return slices.ContainsFunc(others, func(other trustEntry) bool {
		same := samePrincipal(e.principal, other.principal, anyRoleOfAccount)
		for key, allowed := range other.Condition["StringEquals"] {
			values := e.equalTo(key)
			same = same && len(values) > 0 && covers(allowed, values)
		}
		return same && other.Effect == "Allow" && e.class == other.class && len(e.Action) > 0 && covers(other.Action, e.Action)
	})
}

// exceeds reports whether the entry allows more than the role needs. It is false for a Deny statement.
func (e trustEntry) exceeds(in RoleIn) bool {
	return e.Effect == "Allow" && !e.grantedBy(in.Trust, in.AnyRoleOfAccount)
}

func (e trustEntry) describe() string {
	detail := "trust entry that allows " + strings.Join(e.Action, ", ")
	if condition := e.single["Condition"]; condition != nil {
		detail += " if " + string(condition)
	}
	return detail
}

// mergeTrust preserves the live policy's Deny statements and stricter conditions. It adds the wanted statements only if
// the live policy lacks something that they allow.
func mergeTrust(live string, in RoleIn, drop func(trustEntry) bool) (string, error) {
	entries, err := trustEntries(live)
	if err != nil {
		return "", err
	}
	document, wanted, err := statementsOf(in.Trust)
	if err != nil {
		return "", err
	}
	var kept, additional []jsonObject
	for _, e := range entries {
		exceeds := e.exceeds(in)
		if exceeds && drop(e) {
			continue
		}
		if kept = append(kept, e.single); exceeds || e.Effect != "Allow" {
			additional = append(additional, e.single)
		}
	}
	trimmed := withStatements(document, kept)
	if gap, err := trustGap(trimmed, in.Trust, in.AnyRoleOfAccount); gap == "" && err == nil {
		return trimmed, nil
	}
	for _, s := range additional {
		if slices.ContainsFunc(wanted, func(w jsonObject) bool { return string(w["Sid"]) == string(s["Sid"]) }) {
			delete(s, "Sid")
		}
	}
	return withStatements(document, append(wanted, additional...)), nil
}
