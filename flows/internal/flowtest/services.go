package flowtest

import (
	"encoding/json"
	"net/http"
	"strings"
)

// Resource is one line of the services' inventory.
type Resource struct {
	Service, Type, ID, Name string
	Tags                    map[string]string
}

// Services are the simulators that a World runs against.
type Services struct {
	handler   http.Handler
	inventory func() []Resource
	writes    func() []string
	sort      func(Call) string
}

// Over wraps simulators that list their resources and requests in the format of the sandbox commands.
// sort returns a name for a write that is stable across runs, or "" for a read.
func Over[R, Q any](box interface {
	http.Handler
	Inventory() ([]R, error)
	Requests() ([]Q, error)
}, sort func(Call) string) Services {
	type request struct {
		Method, Path, Action string
		Mutating             bool
	}
	return Services{handler: box, sort: sort,
		inventory: func() []Resource { return recode[Resource](Must(box.Inventory())) },
		writes: func() (names []string) {
			for _, r := range recode[request](Must(box.Requests())) {
				if r.Mutating {
					names = append(names, r.Method+" "+r.Path+" "+r.Action)
				}
			}
			return names
		}}
}

func recode[To, From any](from []From) (to []To) {
	Must(0, json.Unmarshal(Must(json.Marshal(from)), &to))
	return to
}

// Field is the first string of that key in compact JSON.
func Field(body, key string) string {
	_, rest, _ := strings.Cut(body, `"`+key+`":"`)
	value, _, _ := strings.Cut(rest, `"`)
	return value
}
