package spec

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Text is the value as a person reads it, or empty if it is not set. It never includes a secret.
func (v Value) Text() string { return textOf(v.v) }

// Items has the text of each item of a list, or each key=value of a map. An item with a name is represented by that name.
func (v Value) Items() []string { return itemsOf(v.v) }

func hasItems(v reflect.Value) bool { return v.Kind() == reflect.Slice || v.Kind() == reflect.Map }

func textOf(v reflect.Value) string {
	switch {
	case !isSet(v):
		return ""
	case hasItems(v):
		return strings.Join(itemsOf(v), ", ")
	case v.Kind() == reflect.Struct && v.FieldByName("Name").IsValid():
		return v.FieldByName("Name").String()
	default:
		return fmt.Sprint(reflect.Indirect(v).Interface())
	}
}

func itemsOf(v reflect.Value) (items []string) {
	if !hasItems(v) {
		return nil
	}
	for key, item := range v.Seq2() {
		if items = append(items, textOf(item)); v.Kind() == reflect.Map {
			items[len(items)-1] = key.String() + "=" + textOf(item)
		}
	}
	if v.Kind() == reflect.Map {
		slices.Sort(items)
	}
	return items
}

// SplitList splits text at its commas, and drops spaces and empty items.
func SplitList(text string) (items []string) {
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// SetText is the reverse of Text. Empty text removes the value. A relative path starts at the working directory, and a
// secret is written as ParseSecret expects. After a problem the value is not set.
func (v Value) SetText(text string) *Problem {
	if hasItems(v.v) {
		return v.SetItems(SplitList(text))
	}
	if v.v.SetZero(); text == "" {
		return nil
	}
	into := reflect.New(v.v.Type()).Elem()
	if problem := parseText(text, into); problem != nil {
		problem.Path = v.Path
		return problem
	}
	v.v.Set(into)
	return nil
}

// SetItems is the reverse of Items. It keeps an existing item whose text is listed, including what the text does not
// show, such as a user's password. After a problem the value is unchanged. It does not support groups, a map of lists.
func (v Value) SetItems(texts []string) (problem *Problem) {
	switch pairs, isMap := v.v.Addr().Interface().(*map[string]string); {
	case len(texts) == 0:
		v.v.SetZero()
	case isMap:
		problem = parsePairs(texts, pairs)
	default:
		problem = parseList(texts, v.v)
	}
	if problem != nil {
		problem.Path = v.Path
	}
	return problem
}

func parseList(texts []string, into reflect.Value) *Problem {
	list, known := reflect.MakeSlice(into.Type(), len(texts), len(texts)), itemsOf(into)
	for i, text := range texts {
		if at := slices.Index(known, text); at >= 0 {
			list.Index(i).Set(into.Index(at))
		} else if problem := parseText(text, list.Index(i)); problem != nil {
			return problem
		}
	}
	into.Set(list)
	return nil
}

func parsePairs(texts []string, into *map[string]string) *Problem {
	pairs, known := map[string]string{}, map[string]string{}
	for key, value := range *into {
		known[key+"="+value] = key
	}
	for _, text := range texts {
		// An existing key may contain an equals sign.
		if key, ok := known[text]; ok {
			pairs[key] = (*into)[key]
			continue
		}
		key, value, ok := strings.Cut(text, "=")
		if !ok {
			return &Problem{Message: fmt.Sprintf("%q has no value", text), Fix: "write key=value, with commas between the pairs"}
		}
		key = strings.TrimSpace(key)
		if _, twice := pairs[key]; twice {
			return &Problem{Message: fmt.Sprintf("%q is given twice", key), Fix: "remove one"}
		}
		pairs[key] = strings.TrimSpace(value)
	}
	*into = pairs
	return nil
}

func parseText(text string, into reflect.Value) *Problem {
	switch target := into.Addr().Interface().(type) {
	case *Path:
		*target = Path(text).From(".")
	case *ProxyURL:
		*target = ParseProxyURL(text)
	case *Secret:
		*target = ParseSecret(text).From(".")
	case *Taint:
		if *target = ParseTaint(text); target.Effect == "" {
			return &Problem{Message: fmt.Sprintf("%q has no effect", text), Fix: "write key=value:NoSchedule, or key:NoExecute"}
		}
	default:
		switch into.Kind() {
		case reflect.Pointer:
			into.Set(reflect.New(into.Type().Elem()))
			return parseText(text, into.Elem())
		case reflect.Struct:
			into.FieldByName("Name").SetString(text)
		default:
			return parseScalar(text, into)
		}
	}
	return nil
}

func parseScalar(text string, into reflect.Value) *Problem {
	switch into.Kind() {
	case reflect.Int:
		n, err := strconv.Atoi(text)
		if err != nil {
			return &Problem{Message: fmt.Sprintf("%q is not a whole number", text), Fix: "write digits only"}
		}
		into.SetInt(int64(n))
	case reflect.Bool:
		words := map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}
		on, known := words[strings.ToLower(text)]
		if !known {
			return &Problem{Message: fmt.Sprintf("%q is neither true nor false", text), Fix: "write true or false"}
		}
		into.SetBool(on)
	default:
		if c, ok := into.Interface().(choice); ok {
			text = spell(c, text)
		}
		into.SetString(text)
	}
	return nil
}
