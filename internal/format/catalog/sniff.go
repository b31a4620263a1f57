package catalog

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

// Holds reports whether a file that starts with head is part of a catalog.
// Templates, whose objects lie below their top level, are not.
func Holds(head []byte) bool {
	head = bytes.TrimPrefix(head, []byte(byteOrderMark))
	fields := topFieldsOfYAML
	if isJSON(head) {
		fields = topFieldsOfJSON
	}
	seen, isCatalog := map[string]bool{}, false
	fields(head, func(name, value string) {
		seen[name] = true
		isCatalog = isCatalog || name == "schema" && slices.Contains(schemas, value)
	})
	if seen["schema"] || seen["kind"] || seen["apiVersion"] {
		return isCatalog
	}
	// opm sorts fields, so that an icon or a bundle's properties come before the schema.
	return seen["defaultChannel"] && (seen["icon"] || seen["description"]) && !seen["channels"] ||
		seen["image"] && seen["package"] && seen["properties"] ||
		len(seen) == 1 && seen["entries"] && bytes.Contains(head, []byte("replaces")) && !bytes.Contains(head, []byte("schema"))
}

var topField = regexp.MustCompile(`(?m)^["']?(\w+)["']?:[ \t]*["']?([\w.]*)`)

func topFieldsOfYAML(head []byte, visit func(name, value string)) {
	for _, match := range topField.FindAllSubmatch(head, -1) {
		visit(string(match[1]), string(match[2]))
	}
}

func topFieldsOfJSON(head []byte, visit func(name, value string)) {
	for d := json.NewDecoder(bytes.NewReader(head)); ; {
		token, err := d.Token()
		if err != nil {
			return
		}
		if name, isKey := token.(string); isKey {
			var value json.RawMessage
			err := d.Decode(&value)
			if visit(name, strings.Trim(string(value), `"`)); err != nil {
				return
			}
		}
	}
}
