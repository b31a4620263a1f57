package site

import (
	"context"
	"html/template"

	"example.com/hubd/internal/format/yamldoc"
	"example.com/hubd/internal/model"
)

// maxValues is how many bytes of values.yaml are shown.
const maxValues = 300 << 10

type valuesView struct {
	releaseView
	Values, ValuesPath string
	Cut                bool
	Schema             template.HTML
	SchemaPath         string
	SchemaProblem      string
}

// ValuesFile returns where the API serves a chart's default values.
func ValuesFile(chart *model.HelmChart) model.File {
	return model.File{Digest: chart.Values, Path: model.FilePath(chart.Values, "values.yaml")}
}

// SchemaFile returns where the API serves the schema of a chart's values.
func SchemaFile(chart *model.HelmChart) model.File {
	return model.File{Digest: chart.Schema, Path: model.FilePath(chart.Schema, "values.schema.json")}
}

func (v releaseView) valuesPage(ctx context.Context) (*page, error) {
	chart := v.Release.Helm
	values, err := v.file(ctx, chart.Values)
	if err != nil {
		return nil, err
	}
	data := valuesView{
		releaseView: v, Values: string(values[:min(len(values), maxValues)]), Cut: len(values) > maxValues, ValuesPath: ValuesFile(chart).Path,
	}
	schema, err := v.file(ctx, chart.Schema)
	if err != nil {
		return nil, err
	}
	if schema != nil {
		data.SchemaPath = SchemaFile(chart).Path
		if node, err := yamldoc.ParseOne(schema); err != nil {
			data.SchemaProblem = err.Error()
		} else {
			data.Schema = readSchema(node, node).alone("values-")
		}
	}
	return v.tabbed("values", "Values", data), nil
}
