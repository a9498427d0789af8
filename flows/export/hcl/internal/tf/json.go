package tf

import (
	"cmp"
	"encoding/json"
	"strings"
)

// JSON returns a call of jsonencode that gives the same document, with its keys in the same order.
func JSON(document string) (Expr, error) {
	decoder := json.NewDecoder(strings.NewReader(document))
	decoder.UseNumber()
	value, err := jsonValue(decoder)
	return Code("jsonencode(%s)", value), err
}

func jsonValue(decoder *json.Decoder) (Expr, error) {
	token, err := decoder.Token()
	switch token := token.(type) {
	case string:
		return String(token), nil
	case json.Number:
		return Expr(token), nil
	case bool:
		return Bool(token), nil
	case json.Delim:
		return jsonCollection(decoder, token == '{')
	default:
		return "null", err
	}
}

// jsonCollection reads the rest of an object or an array.
func jsonCollection(decoder *json.Decoder, isObject bool) (Expr, error) {
	object, items := Attrs(), []Expr{}
	for decoder.More() {
		var key string
		if isObject {
			token, err := decoder.Token()
			if err != nil {
				return "", err
			}
			key, _ = token.(string) // The decoder accepts only a string here.
		}
		value, err := jsonValue(decoder)
		if err != nil {
			return "", err
		}
		object.Set(key, value)
		items = append(items, value)
	}
	_, err := decoder.Token()
	if isObject {
		return cmp.Or(object.Object(), "{}"), err
	}
	return cmp.Or(List(items...), "[]"), err
}
