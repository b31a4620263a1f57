package model

import "reflect"

// FillLists replaces each nil slice below pointer with an empty one, so that
// JSON shows a list as [] and never as null.
func FillLists(pointer any) { fillLists(reflect.ValueOf(pointer)) }

func fillLists(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		fillLists(v.Elem())
	case reflect.Struct:
		for _, field := range v.Fields() {
			if field.CanSet() {
				fillLists(field)
			}
		}
	case reflect.Slice:
		switch kind := v.Type().Elem().Kind(); {
		case kind == reflect.Uint8: // raw JSON
		case v.IsNil():
			v.Set(reflect.MakeSlice(v.Type(), 0, 0))
		case kind != reflect.String:
			for i := range v.Len() {
				fillLists(v.Index(i))
			}
		}
	default:
	}
}
