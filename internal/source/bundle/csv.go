package bundle

import (
	"cmp"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"example.com/hubd/internal/footprint"
	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/format/olm"
	"example.com/hubd/internal/model"
	"example.com/hubd/internal/source"
)

// Describe returns the release that csv describes, with its README, examples
// and icon stored. It lacks a name, channels, a footprint and a digest. path is
// where its warnings point.
func Describe(env *source.Env, path string, csv *olm.CSV) source.Result {
	r := &model.Release{
		Method:   model.MethodOLM,
		Metadata: csv.Metadata(),
		Bundle:   csv.Name, Edges: csv.Edges(),
		Dependencies: csv.Dependencies(),
		OLM:          csv.Bundle(),
	}
	result := source.Result{Release: r}
	if strings.TrimSpace(csv.Description) != "" {
		r.Readme = env.Files.Put([]byte(csv.Description))
	}
	if examples, err := csv.Examples(); err != nil {
		result.Problems = append(result.Problems, model.Warningf(model.CodeInvalidField, path, "%v", err))
	} else if examples != nil {
		r.Examples = env.Files.Put(examples)
	}
	// operator-sdk scaffolds an icon with no data.
	if i := slices.IndexFunc(csv.Icon, func(icon v1alpha1.Icon) bool { return strings.TrimSpace(icon.Data) != "" }); i >= 0 {
		var err error
		if r.Icon, err = env.StoreBase64Icon(path, csv.Icon[i].Data); err != nil {
			result.Problems = append(result.Problems, model.AsProblem(err, model.CodeInvalidIcon, path))
		}
	}
	return result
}

// FromCSV is Describe for a whole ClusterServiceVersion, with the footprint of
// that and of the other objects, which b holds.
func FromCSV(env *source.Env, o manifest.Object, b *footprint.Builder) source.Result {
	csv, warnings := olm.ReadCSV(o)
	result := Describe(env, o.Path, csv)
	warnings = append(warnings, addInstall(b, o)...)
	b.AddImagesNamedIn("containerImage", csv.Annotations["containerImage"])
	for _, crd := range csv.OwnedCRDs() {
		b.DeclareCRD(crd)
	}
	var unfit []model.Problem
	result.Release.Footprint, unfit = b.Finish()
	result.Problems = slices.Concat(warnings, result.Problems, unfit)
	return result
}

type deployment struct {
	Name string
	Spec struct {
		Template struct{ Spec footprint.PodSpec }
	}
}

type grant struct {
	ServiceAccountName string
	Rules              []model.Rule
}

type webhook struct {
	GenerateName, FailurePolicy string
	Type                        v1alpha1.WebhookAdmissionType
	Rules                       []struct{ APIGroups, Resources, Operations []string }
	ConversionCRDs              []string
}

// addInstall takes in what OLM makes from a CSV.
func addInstall(b *footprint.Builder, csv manifest.Object) (warnings []model.Problem) {
	decode := func(target any, field string, areas ...model.Area) {
		for _, p := range csv.Decode(target, strings.Split(field, ".")...) {
			p.Message = field + ": " + p.Message
			warnings = append(warnings, p.AsWarning())
			b.MarkUnknown(p.Message, areas...)
		}
	}
	var (
		deployments         []deployment
		namespaced, cluster []grant
		webhooks            []webhook
		related             []v1alpha1.RelatedImage
	)
	decode(&deployments, "spec.install.spec.deployments", model.AreaWorkloads, model.AreaImages)
	decode(&namespaced, "spec.install.spec.permissions", model.AreaPermissions)
	decode(&cluster, "spec.install.spec.clusterPermissions", model.AreaPermissions)
	decode(&webhooks, "spec.webhookdefinitions", model.AreaWebhooks)
	decode(&related, "spec.relatedImages", model.AreaImages)

	for _, d := range deployments {
		b.AddWorkload("Deployment", d.Name, d.Spec.Template.Spec)
	}
	for i, g := range slices.Concat(cluster, namespaced) {
		b.AddPermission(model.Permission{Subject: cmp.Or(g.ServiceAccountName, "default"), ClusterWide: i < len(cluster), Rules: g.Rules})
	}
	for _, w := range webhooks {
		addWebhook(b, w)
	}
	for _, image := range related {
		b.AddImage(image.Image)
	}
	return warnings
}

func addWebhook(b *footprint.Builder, w webhook) {
	if w.Type == v1alpha1.ConversionWebhook {
		for _, crd := range w.ConversionCRDs {
			b.AddWebhook(model.Webhook{Name: crd, Type: "conversion"})
		}
		return
	}
	hook := model.Webhook{Name: w.GenerateName, Type: "validating", FailurePolicy: cmp.Or(w.FailurePolicy, "Fail")}
	if w.Type == v1alpha1.MutatingAdmissionWebhook {
		hook.Type = "mutating"
	}
	for _, r := range w.Rules {
		hook.Rules = append(hook.Rules, model.Rule{APIGroups: r.APIGroups, Resources: r.Resources, Verbs: r.Operations})
	}
	b.AddWebhook(hook)
}
