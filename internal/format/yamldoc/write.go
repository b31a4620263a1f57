package yamldoc

import (
	"bytes"

	"go.yaml.in/yaml/v3"
)

// Write returns documents as a stream of YAML, in the style of Kubernetes' own tools.
func Write[T any](documents ...T) ([]byte, error) {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	for _, document := range documents {
		if err := encoder.Encode(document); err != nil {
			return nil, err
		}
	}
	return out.Bytes(), nil
}
