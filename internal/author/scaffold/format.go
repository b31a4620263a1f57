package scaffold

import (
	"encoding/json"
	"strings"

	"go.yaml.in/yaml/v3"

	"example.com/hubd/internal/format/channel"
	"example.com/hubd/internal/format/yamldoc"
)

// hints shows how to write the fields that a listing is poor without.
var hints = [][2]string{
	{"displayName", "Widget Operator"},
	{"description", "What it does, in a sentence or two."},
	{"keywords", "[widget]"},
	{"categories", "[Database]"},
	{"license", "Apache-2.0"},
	{"provider", "Who makes it"},
	{"maintainers", "[{name: Widget team, email: widgets@example.com}]"},
	{"icon", "icon.svg"},
}

// format writes file in the order of its fields, with a hint for each that is missing.
func format(file *channel.File, fromTags bool) (string, error) {
	data, err := json.Marshal(file)
	if err != nil {
		return "", err
	}
	root, err := yamldoc.ParseOne(data)
	if err != nil {
		return "", err
	}
	unquote(root)

	var comment strings.Builder
	for _, hint := range hints {
		if yamldoc.Get(root, hint[0]) == nil {
			comment.WriteString("# " + hint[0] + ": " + hint[1] + "\n")
		}
	}
	if comment.WriteString("\n"); fromTags {
		comment.WriteString("# Each version tag is a release, with these paths as they are at that tag.")
	} else {
		comment.WriteString("# Add each new release here.")
	}
	root.Content[len(root.Content)-2].HeadComment = comment.String()

	text, err := yamldoc.Write(root)
	return string(text), err
}

// unquote turns JSON into YAML's usual style. The encoder quotes what needs it,
// but for words such as "on", which only YAML 1.1 takes for booleans.
func unquote(node *yaml.Node) {
	node.Style = 0
	if _, isBoolean := yamldoc.Value(node).(bool); isBoolean && node.Tag == "!!str" {
		node.Style = yaml.DoubleQuotedStyle
	}
	for _, child := range node.Content {
		unquote(child)
	}
}
