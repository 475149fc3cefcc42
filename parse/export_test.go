package parse

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"

	"btfilt/parse/internal/model"
)

// fill gives every number and string in v a value of its own.
func fill(v reflect.Value, last *uint8) {
	*last = *last%250 + 1
	switch v.Kind() {
	case reflect.Struct:
		for _, field := range v.Fields() {
			fill(field, last)
		}
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0), last)
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), last)
	case reflect.Bool:
		v.SetBool(true)
	case reflect.String:
		v.SetString(string(rune(*last)))
	default:
		v.Set(reflect.ValueOf(*last).Convert(v.Type()))
	}
}

// checkExport compares export with a copy that goes by the names of fields.
func checkExport[From, To any](t *testing.T, export func(*From) To) {
	t.Helper()
	var found From
	fill(reflect.ValueOf(&found).Elem(), new(uint8))
	encoded, _ := json.Marshal(found)
	var want To
	var back From
	if err := json.Unmarshal(encoded, &want); err != nil {
		t.Fatal(err)
	}
	got := export(&found)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("a field is not copied (-want +got):\n%s", diff)
	}
	encoded, _ = json.Marshal(got)
	if err := json.Unmarshal(encoded, &back); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(found, back); diff != "" {
		t.Errorf("a field has no twin (-found +exported):\n%s", diff)
	}
}

func TestEveryFieldIsExported(t *testing.T) {
	checkExport(t, exportBatch)
	checkExport(t, func(traits *model.Traits) Traits { return exportTraits(*traits) })
}
