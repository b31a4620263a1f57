package validate

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	verrors "github.com/operator-framework/api/pkg/validation/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/format/yamldoc"
	"example.com/hubd/internal/model"
)

const examplesField = "metadata.annotations.alm-examples"

// Most findings name no field, or name it as Go does. Their words tell it.
var (
	fieldInText  = regexp.MustCompile(`(?i)\b(?:csv\.)?((?:spec|metadata)(?:\.\w+|\[[^\]]+\])+)`)
	fieldsByWord = [][2]string{
		{"install mode", "spec.installModes"},
		{"InstallModeType", "spec.installModes"},
		{"relatedImages", "spec.relatedImages"},
		{`CRD "`, "spec.customresourcedefinitions.owned"},
		{"example", examplesField},
		{"service account", "spec.install"},
		{"annotation", "metadata.annotations"},
	}
	subjectPrefix = regexp.MustCompile(`^\([^ ]*\) `)
	// missingWords matches what checkWords says in one line.
	missingWords = regexp.MustCompile(`^csv\.Spec\.[\w.]+ (not specified|is not informed)`)
)

// explain turns the validators' findings on o into problems with a line.
func explain(o manifest.Object, results []verrors.ManifestResult) (problems []model.Problem) {
	var unexampled []string
	for _, finding := range findings(results) {
		api, isAPI := finding.BadValue.(schema.GroupVersionKind)
		if isAPI && finding.Level == verrors.LevelWarn {
			unexampled = append(unexampled, api.Kind+" "+api.Version)
			continue
		}
		text := subjectPrefix.ReplaceAllString(finding.Detail, "")
		if missingWords.MatchString(text) {
			continue
		}
		switch cause, hasCause := finding.BadValue.(error); {
		case isAPI && !strings.Contains(text, api.Kind):
			text += ": " + api.Kind + " " + api.GroupVersion().String()
		case hasCause:
			text += ": " + cause.Error()
		case finding.Type == verrors.ErrorFieldMissing:
			text += ": " + finding.Field
		}
		p := problemAt(o, cmp.Or(finding.Field, fieldOf(text)), "%s", model.OneLine(text, 300))
		p.Warning = finding.Level == verrors.LevelWarn
		problems = append(problems, p)
	}
	if slices.Sort(unexampled); len(unexampled) > 0 {
		problems = append(problems, problemAt(o, examplesField, "alm-examples has no example of %s", model.OneLine(strings.Join(unexampled, ", "), 200)).AsWarning())
	}
	return problems
}

// checkWords tells of the empty fields that people choose an operator by.
func checkWords(o manifest.Object, spec v1alpha1.ClusterServiceVersionSpec) []model.Problem {
	var empty []string
	for field, length := range map[string]int{
		"description": len(spec.Description), "icon": len(spec.Icon), "maintainers": len(spec.Maintainers),
		"minKubeVersion": len(spec.MinKubeVersion), "provider": len(spec.Provider.Name),
	} {
		if length == 0 {
			empty = append(empty, field)
		}
	}
	if slices.Sort(empty); len(empty) == 0 {
		return nil
	}
	return []model.Problem{problemAt(o, "spec", "spec has no %s", strings.Join(empty, ", ")).WithFix("write them in the CSV, where hubd bundle keeps them").AsWarning()}
}

func fieldOf(text string) string {
	if match := fieldInText.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	for _, pair := range fieldsByWord {
		if strings.Contains(text, pair[0]) {
			return pair[1]
		}
	}
	return ""
}

// problemAt points at a field such as spec.versions[0].name, or at the nearest
// one above it that is written.
func problemAt(o manifest.Object, field, format string, args ...any) model.Problem {
	node, line := o.Node, o.Node.Line
	for step := range strings.FieldsFuncSeq(field, func(r rune) bool { return strings.ContainsRune(`.[]"`, r) }) {
		var below *yamldoc.Node
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(yamldoc.Items(node)) {
			below = yamldoc.Items(node)[i]
			line = below.Line
		}
		for key, value := range yamldoc.Fields(node) {
			if strings.EqualFold(key.Value, step) {
				below, line = value, key.Line
			}
		}
		node = below
	}
	return model.Problem{Code: model.CodeInvalidBundle, Path: o.Path, Line: line + o.Line - o.Node.Line, Message: fmt.Sprintf(format, args...)}
}
