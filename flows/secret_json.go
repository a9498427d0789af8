package flows

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/shiftwiz/shiftwiz/internal/slice"
	"github.com/shiftwiz/shiftwiz/provision"
	"github.com/shiftwiz/shiftwiz/state"
)

// jsonObject is a secret with several values, as the console of Secrets Manager saves one by default.
type jsonObject map[string]json.RawMessage

// parseObject returns nil for any other text. It drops the decoder's error, which may quote the secret.
func parseObject(text state.Secret) (object jsonObject) {
	if json.Unmarshal([]byte(text.Reveal()), &object) != nil {
		return nil
	}
	return object
}

// plainKey matches a key that is made of words. Any other key is not shown, because it may be a secret in the wrong column.
var plainKey = regexp.MustCompile(`^[A-Za-z][a-z]{1,15}([-_. ]?([A-Za-z][a-z]{1,15}|ID)){0,2}$|^[A-Z]{2,12}(_[A-Z]{2,12}){0,3}$`)

func (o jsonObject) chooseKey() string {
	keys := slice.Filter(slices.Sorted(maps.Keys(o)), plainKey.MatchString)
	if len(keys) == 0 {
		return "set key to the JSON key that has the value"
	}
	return "set key to the JSON key that has the value, such as " + strings.Join(keys[:min(len(keys), 8)], " or ")
}

// valueOfKey returns a string's text, and a number or an object as it is written.
func valueOfKey(secret state.Secret, key string) (state.Secret, error) {
	object := parseObject(secret)
	raw, found := object[key]
	text := string(raw)
	switch {
	case object == nil:
		return state.Secret{}, &provision.SecretError{Reason: "the secret in the vault is not a JSON object, so it has no keys",
			Fix: "remove key to use the whole secret"}
	case !found:
		return state.Secret{}, &provision.SecretError{Reason: "the secret in the vault does not have that key", Fix: object.chooseKey()}
	case strings.ContainsAny(text[:1], "[tfn"):
		return state.Secret{}, &provision.SecretError{Reason: "the value of that key is not text", Fix: "store the value as a JSON string"}
	case text[0] == '"':
		_ = json.Unmarshal(raw, &text) // It is part of valid JSON.
	}
	value, err := secretText(text)
	if err != nil {
		return value, &provision.SecretError{Reason: "the value of that key " + err.Error(), Fix: "store the value there as text"}
	}
	return value, nil
}

// refuseObject keeps {"password":"…"} from silently becoming a password.
func refuseObject(text state.Secret) error {
	if object := parseObject(text); object != nil {
		return &provision.SecretError{Reason: "the secret in the vault is a JSON object, and not a single value",
			Fix: object.chooseKey() + ", or store the value as plain text"}
	}
	return nil
}
