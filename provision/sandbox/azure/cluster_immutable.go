package azure

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// checkUnchanged rejects a change to an immutable field, and any value in a read-only field. The current document has no read-only values.
func checkUnchanged(wanted, current *clusterDocument) error {
	if path := difference("", wanted.immutable(), current.immutable()); path != "" {
		path = strings.TrimPrefix(path, ".")
		return targeted("PropertyChangeNotAllowed", path, "Changing property '%s' is not allowed.", path)
	}
	return nil
}

func (d clusterDocument) immutable() json.RawMessage {
	d = d.clone()
	p := &d.Properties
	d.header, p.Principal.ClientID, p.Principal.Secret = header{Location: d.Location}, "", ""
	if p.Network.LoadBalancer != nil {
		p.Network.LoadBalancer.Managed = nil
	}
	return encode(d)
}

// difference returns the path of the first difference between two values, or "".
func difference(path string, a, b json.RawMessage) string {
	if bytes.Equal(a, b) {
		return ""
	}
	var left, right map[string]json.RawMessage
	if json.Unmarshal(a, &left) == nil && json.Unmarshal(b, &right) == nil {
		for _, key := range slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(left)), maps.Keys(right)))) {
			if found := difference(path+"."+key, left[key], right[key]); found != "" {
				return found
			}
		}
	}
	var first, second []json.RawMessage
	if json.Unmarshal(a, &first) == nil && json.Unmarshal(b, &second) == nil && len(first) == len(second) {
		for i := range first {
			var item struct{ Name string }
			_ = json.Unmarshal(first[i], &item) // An item without a name has an empty one.
			if found := difference(fmt.Sprintf("%s['%s']", path, item.Name), first[i], second[i]); found != "" {
				return found
			}
		}
	}
	return cmp.Or(path, "properties")
}
