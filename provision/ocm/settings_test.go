package ocm

import (
	"reflect"
	"strings"
	"testing"
)

func TestEverySettingHasAWriter(t *testing.T) {
	for field := range reflect.TypeFor[SettingsIn]().Fields() {
		if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "cluster" && settingWriters[key] == nil {
			t.Errorf("settingWriters has no row for %s", key)
		}
	}
}
