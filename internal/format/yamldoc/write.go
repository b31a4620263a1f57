package yamldoc

import (
	"bytes"

	"go.yaml.in/yaml/v4"
)

// Write returns documents as a stream of YAML, in the style of Kubernetes' own
// tools. No line is folded, so that a value can be searched for and pasted.
func Write[T any](documents ...T) ([]byte, error) {
	var out bytes.Buffer
	dumper, err := yaml.NewDumper(&out, yaml.WithV3Defaults(), yaml.WithIndent(2), yaml.WithCompactSeqIndent(true), yaml.WithLineWidth(-1))
	if err != nil {
		return nil, err
	}
	for _, document := range documents {
		if err := dumper.Dump(document); err != nil {
			return nil, err
		}
	}
	return out.Bytes(), nil
}
