package site

import (
	"context"
	"strings"

	"example.com/hubd/internal/format/yamldoc"
	"example.com/hubd/internal/model"
)

// An example is a custom resource that a publisher gives, as YAML.
type example struct{ apiVersion, kind, text string }

func (e example) isOf(crd *model.CRD) bool {
	return e.kind == crd.Kind && strings.HasPrefix(e.apiVersion, crd.Group+"/")
}

func (v releaseView) examples(ctx context.Context) ([]example, error) {
	digest := v.Release.Examples
	if known, done := v.exampleSets[digest]; done {
		return known, nil
	}
	data, err := v.file(ctx, digest)
	if err != nil || data == nil {
		return nil, err
	}
	list, _ := yamldoc.ParseOne(data) // the source's problems say what is wrong with examples
	var examples []example
	for _, node := range yamldoc.Items(list) {
		text, err := yamldoc.Write(yamldoc.Value(node))
		if err != nil {
			return nil, err
		}
		examples = append(examples, example{yamldoc.Text(node, "apiVersion"), yamldoc.Text(node, "kind"), string(text)})
	}
	v.exampleSets[digest] = examples
	return examples, nil
}
