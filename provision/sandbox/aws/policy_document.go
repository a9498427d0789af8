package aws

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// oneOrMany is a policy element that may be written with or without brackets.
type oneOrMany[T any] []T

func (m *oneOrMany[T]) UnmarshalJSON(raw []byte) error {
	if raw[0] != '[' {
		raw = slices.Concat([]byte("["), raw, []byte("]"))
	}
	return decodeStrictly(string(raw), (*[]T)(m))
}

// conditionValue is a string, or a number or boolean kept as written.
type conditionValue string

func (v *conditionValue) UnmarshalJSON(raw []byte) error {
	if strings.ContainsRune(`"{[`, rune(raw[0])) {
		return json.Unmarshal(raw, (*string)(v))
	}
	*v = conditionValue(raw)
	return nil
}

// principals maps AWS, Service or Federated to the principals of that type.
type principals map[string]oneOrMany[string]

func (p *principals) UnmarshalJSON(raw []byte) error {
	if string(raw) == `"*"` {
		raw = []byte(`{"AWS":"*"}`)
	}
	return json.Unmarshal(raw, (*map[string]oneOrMany[string])(p))
}

type statement struct {
	Sid, Effect                              string
	Principal                                principals
	Action, NotAction, Resource, NotResource oneOrMany[string]
	Condition                                map[string]map[string]oneOrMany[conditionValue]
}

type policyDocument struct {
	Version, ID string
	Statement   oneOrMany[statement]
}

// policyKind says which of Principal and Resource a policy's statements have.
type policyKind struct{ principal, resource bool }

var (
	trustPolicy      = policyKind{principal: true}
	permissionPolicy = policyKind{resource: true}
	bucketPolicy     = policyKind{principal: true, resource: true}
	keyPolicy        = bucketPolicy

	actionPattern     = regexp.MustCompile(`^(\*|[\w-]+:[\w*?]+)$`)
	resourcePattern   = regexp.MustCompile(`^(\*|arn:(aws[a-z-]*|\*):[^:]*:[^:]*:[^:]*:.+)$`)
	principalPatterns = map[string]*regexp.Regexp{
		"AWS":       regexp.MustCompile(`^(\*|\d{12}|arn:aws[a-z-]*:iam::\d{12}:(root|(role|user)/[\w+=,.@/-]+))$`),
		"Service":   regexp.MustCompile(`^[a-z0-9.-]+\.amazonaws\.com$`),
		"Federated": regexp.MustCompile(`^(arn:aws[a-z-]*:iam::\d{12}:(oidc|saml)-provider/[\w./-]+|[a-z0-9.-]+)$`),
	}
)

func decodeStrictly[T any](raw string, into *T) error {
	if !json.Valid([]byte(raw)) {
		return errors.New("the text is not valid JSON")
	}
	decoder := json.NewDecoder(strings.NewReader(raw))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

func parsePolicy(raw string, kind policyKind) (policyDocument, error) {
	var d policyDocument
	if err := decodeStrictly(raw, &d); err != nil {
		return d, fmt.Errorf("syntax errors in policy: %w", err)
	}
	if !slices.Contains([]string{"", "2008-10-17", "2012-10-17"}, d.Version) {
		return d, errors.New("the policy must contain a valid version string")
	}
	if len(d.Statement) == 0 {
		return d, errors.New("missing required field Statement")
	}
	for _, s := range d.Statement {
		if err := s.check(kind); err != nil {
			return d, err
		}
	}
	return d, nil
}

// readPolicy parses a policy, and checks its ARNs against the account.
func (a *Account) readPolicy(raw string, kind policyKind) (policyDocument, error) {
	d, err := parsePolicy(raw, kind)
	if err != nil {
		return d, err
	}
	if arn := a.foreignIn(d); arn != "" {
		return d, fmt.Errorf("%q is not in partition %q", arn, partitionOf(a.Gov))
	}
	for _, s := range d.Statement {
		for _, name := range s.Principal["AWS"] {
			if strings.HasPrefix(name, a.Localize(iamPrefix)+"role/") && a.Role(name) == nil {
				return d, errors.New(invalidPrincipal("AWS", name))
			}
		}
	}
	return d, nil
}

func (s statement) check(kind policyKind) error {
	actions, resources := slices.Concat(s.Action, s.NotAction), slices.Concat(s.Resource, s.NotResource)
	switch {
	case s.Effect != "Allow" && s.Effect != "Deny":
		return fmt.Errorf("invalid effect: %s", s.Effect)
	case len(actions) == 0:
		return errors.New("missing required field Action")
	case kind.principal && len(s.Principal) == 0:
		return errors.New("missing required field Principal")
	case !kind.principal && len(s.Principal) > 0:
		return errors.New("has prohibited field Principal")
	case kind.resource && len(resources) == 0:
		return errors.New("missing required field Resource")
	case !kind.resource && len(resources) > 0:
		return errors.New("has prohibited field Resource")
	}
	for _, action := range actions {
		if !actionPattern.MatchString(action) {
			return fmt.Errorf("action %q must be prefaced by a vendor, e.g., iam, sdb, etc", action)
		}
	}
	for _, resource := range resources {
		if !resourcePattern.MatchString(resource) {
			return fmt.Errorf("resource %q must be an ARN, or \"*\"", resource)
		}
	}
	for kind, names := range s.Principal {
		for _, name := range names {
			if pattern := principalPatterns[kind]; pattern == nil || !pattern.MatchString(name) {
				return errors.New(invalidPrincipal(kind, name))
			}
		}
	}
	return nil
}

func invalidPrincipal(kind, name string) string {
	return fmt.Sprintf("Invalid principal in policy: %q:%q", kind, name)
}

// policySize counts as IAM does, without white space.
func policySize(raw string) int {
	return len(strings.Join(strings.FieldsFunc(raw, unicode.IsSpace), ""))
}

// Access is an action that a principal attempts.
type Access struct {
	// PrincipalKind is AWS, Service or Federated.
	PrincipalKind, Principal string
	Action, Resource         string
	// Context contains the condition keys of the request.
	Context map[string]string
	// Waived is a condition key whose condition is assumed to be met.
	Waived string
}

// allows evaluates a policy that was checked when it was stored.
func allows(raw string, kind policyKind, access Access) bool {
	d, err := parsePolicy(raw, kind)
	if err != nil {
		return false
	}
	allowed := false
	for _, s := range d.Statement {
		if s.covers(access) && s.conditionsHold(access) {
			if s.Effect == "Deny" {
				return false
			}
			allowed = true
		}
	}
	return allowed
}

func (s statement) covers(a Access) bool {
	named := slices.ContainsFunc(s.Principal[a.PrincipalKind], func(name string) bool {
		// An account is named by its number or by its root's ARN.
		partition, rest, _ := strings.Cut(a.Principal, ":iam::")
		account, _, _ := strings.Cut(rest, ":")
		return name == "*" || name == a.Principal || name == account || name == partition+":iam::"+account+":root"
	})
	return named && s.appliesTo(attempt{action: a.Action, resource: a.Resource})
}

// conditionsHold supports only the string operators. A condition with any other operator fails.
func (s statement) conditionsHold(a Access) bool {
	for operator, keys := range s.Condition {
		operator = strings.TrimPrefix(operator, "ForAnyValue:")
		for key, wanted := range keys {
			got, present := a.Context[key]
			matches := func(want conditionValue) bool {
				return operator == "StringEquals" && string(want) == got || operator == "StringLike" && glob(string(want), got)
			}
			if key != a.Waived && (!present || !slices.ContainsFunc(wanted, matches)) {
				return false
			}
		}
	}
	return true
}

// glob matches with AWS's wildcards, * and ?.
func glob(pattern, value string) bool {
	if !strings.ContainsAny(pattern, "*?") {
		return pattern == value
	}
	re := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(pattern))
	matched, err := regexp.MatchString("(?s)^"+re+"$", value)
	return err == nil && matched
}
