package provision

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"

	"github.com/shiftwiz/shiftwiz/state"
)

// formatOfInputs returns the newest state format that any key with a value belongs to, or zero if all are of format 1.
func formatOfInputs[In any](inputs json.RawMessage) int {
	in, _ := unmarshal[In](inputs) // The graph has just encoded them.
	return newestFormat(reflect.ValueOf(in))
}

func newestFormat(value reflect.Value) (format int) {
	switch value.Kind() {
	case reflect.Pointer:
		return newestFormat(value.Elem())
	case reflect.Slice, reflect.Map:
		for _, item := range value.Seq2() {
			format = max(format, newestFormat(item))
		}
	case reflect.Struct:
		for field, item := range value.Fields() {
			if own, _ := strconv.Atoi(field.Tag.Get("format")); !item.IsZero() {
				format = max(format, own, newestFormat(item))
			}
		}
	}
	return format
}

// DecodeKnown is json.Unmarshal for stored data, and fails on a key that the type lacks.
func DecodeKnown[T any](text json.RawMessage) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder.Decode(new(T))
}

// CheckKnown fails if the run has a kind or an input key that this build does not know, and so would ignore.
func (e *Engine) CheckKnown(run *state.Run) error {
	for _, n := range run.LiveNodes() {
		d, err := e.driverOf(n)
		if err != nil {
			return err
		}
		if err := d.knows(n.Inputs); err != nil {
			return fmt.Errorf("%s is from a newer shiftwiz (%w); upgrade shiftwiz to continue", n.ID, err)
		}
	}
	return nil
}
