package bundler

import (
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"go.yaml.in/yaml/v3"

	"example.com/hubd/internal/format/olm"
	"example.com/hubd/internal/format/yamldoc"
	"example.com/hubd/internal/model"
)

const csvHeader = `# hubd bundle rewrites the name, version, install, webhooks, images and owned CRDs
# from its input. All else is yours to edit, and is kept.`

// writeCSV returns the base's CSV, or a new one, brought up to date with the input.
func (p *parts) writeCSV(crds []*object) *yaml.Node {
	csv := &yaml.Node{Kind: yaml.MappingNode, HeadComment: csvHeader}
	if p.base.csv != nil {
		csv = editable(p.base.csv, false)
	}
	set(csv, v1alpha1.ClusterServiceVersionAPIVersion, "apiVersion")
	set(csv, olm.KindCSV, "kind")
	set(csv, p.Bundle, "metadata", "name")
	p.applyInputCSV(csv)
	p.describe(csv)
	p.setVersion(csv)
	p.setInstallModes(csv)
	p.setExamples(csv, p.setOwnedCRDs(csv, crds))
	p.setImages(csv)

	p.noteRemoved(yamldoc.Get(csv, "spec", "webhookdefinitions"), nodeOf(p.webhooks), "generateName", "webhook")
	replace(csv, p.webhooks, "spec", "webhookdefinitions")
	strategy := nodeOf(p.strategy())
	p.noteRemoved(deploymentsOf(csv), yamldoc.Get(strategy, "deployments"), "name", "deployment")
	set(csv, v1alpha1.InstallStrategyNameDeployment, "spec", "install", "strategy")
	set(csv, strategy, "spec", "install", "spec")
	return csv
}

func deploymentsOf(csv *yaml.Node) *yaml.Node {
	return yamldoc.Get(csv, "spec", "install", "spec", "deployments")
}

func annotation(key string) []string { return []string{"metadata", "annotations", key} }

func (p *parts) noteRemoved(before, after *yaml.Node, key, noun string) {
	for _, old := range yamldoc.Items(before) {
		name := yamldoc.Text(old, key)
		if !slices.ContainsFunc(yamldoc.Items(after), func(item *yaml.Node) bool { return yamldoc.Text(item, key) == name }) {
			p.lose(old, "the %s %s is not in the input", noun, name)
		}
	}
}

// applyInputCSV takes what a CSV among the input says, as Kubebuilder's base does.
func (p *parts) applyInputCSV(csv *yaml.Node) {
	for i, o := range p.csvs {
		if i > 0 {
			p.report(o.problemf("is the second of its kind in the input").WithFix("leave one out with --exclude"))
		}
		written := editable(o.Node, false)
		for _, generated := range []string{"version", "install", "webhookdefinitions"} {
			remove(written, "spec", generated)
		}
		for _, section := range [][]string{{"metadata", "annotations"}, {"metadata", "labels"}, {"spec"}} {
			for key, value := range yamldoc.Fields(yamldoc.Get(written, section...)) {
				if !isEmpty(value) {
					set(csv, value, append(slices.Clip(section), key.Value)...)
				}
			}
		}
	}
}

func (p *parts) setVersion(csv *yaml.Node) {
	if old := p.base.version(); p.isNewVersion() && old != "" {
		remove(csv, annotation("createdAt")...)
		remove(csv, "spec", "release")
		skipRange := annotation(v1alpha1.SkipRangeAnnotationKey)
		if below, ok := strings.CutSuffix(yamldoc.Text(csv, skipRange...), old); ok && strings.HasSuffix(strings.TrimSpace(below), "<") {
			set(csv, below+p.Version, skipRange...)
		}
	}
	set(csv, p.Version, "spec", "version")
	if len(p.csvs) > 0 && p.options.Replaces == "" && yamldoc.Text(p.csvs[0].Node, "spec", "replaces") != "" {
		p.Replaces = yamldoc.Text(csv, "spec", "replaces")
	}
	replace(csv, p.Replaces, "spec", "replaces")
	var skips []string
	yamldoc.Decode("", yamldoc.Get(csv, "spec", "skips"), &skips)
	if p.isNewVersion() && !model.IsPrerelease(p.base.version()) {
		skips = slices.DeleteFunc(skips, namesPrerelease) // they led up to the version before
	}
	for _, name := range p.Skips {
		if !slices.Contains(skips, name) {
			skips = append(skips, name)
		}
	}
	replace(csv, skips, "spec", "skips")
	p.Skips, p.SkipRange = skips, yamldoc.Text(csv, annotation(v1alpha1.SkipRangeAnnotationKey)...)
}

func (p *parts) setInstallModes(csv *yaml.Node) {
	fill(csv, p.installModes(), "spec", "installModes")
	for _, mode := range yamldoc.Items(yamldoc.Get(csv, "spec", "installModes")) {
		if yamldoc.Text(mode, "type") == string(v1alpha1.InstallModeTypeAllNamespaces) && yamldoc.Value(yamldoc.Get(mode, "supported")) == true {
			p.warnOfWidening(model.Warningf(model.CodeInvalidBundle, p.csvPath(), ""))
		}
	}
}
