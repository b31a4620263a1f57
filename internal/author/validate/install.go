package validate

import (
	"fmt"
	"slices"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	admissionv1 "k8s.io/api/admissionregistration/v1"

	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/format/olm"
	"example.com/hubd/internal/model"
)

// supportedKinds are those that opm lets into a bundle. The package that says
// so would bring a container runtime into hubd.
var supportedKinds = []string{
	olm.KindCSV, manifest.KindCRD,
	"ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding", "ServiceAccount",
	"ConfigMap", "Secret", "Service", "NetworkPolicy",
	"PodDisruptionBudget", "PriorityClass", "VerticalPodAutoscaler",
	"PodMonitor", "PrometheusRule", "ServiceMonitor",
	"ConsoleCLIDownload", "ConsoleLink", "ConsolePlugin", "ConsoleQuickStart", "ConsoleYAMLSample",
}

// Supported reports whether a bundle may hold an object of that kind.
func Supported(kind string) bool { return slices.Contains(supportedKinds, kind) }

// checkInstall finds what the validators accept, but OLM fails on.
func checkInstall(o manifest.Object, csv *v1alpha1.ClusterServiceVersion) (problems []model.Problem) {
	if versions, set := csv.Annotations[v1alpha1.SkipRangeAnnotationKey]; set && versions != "" {
		if _, err := semver.ParseRange(versions); err != nil {
			problems = append(problems, problemAt(o, "metadata.annotations", "%s: %q is not a range", v1alpha1.SkipRangeAnnotationKey, versions).
				WithFix(`write it like ">=1.0.0 <1.2.0"`))
		}
	}
	if csv.Spec.Replaces == csv.Name && csv.Name != "" {
		problems = append(problems, problemAt(o, "spec.replaces", "the bundle replaces itself"))
	}
	hooks, deployments := csv.Spec.WebhookDefinitions, csv.Spec.InstallStrategy.StrategySpec.DeploymentSpecs
	for i, hook := range hooks {
		fail := func(format string, args ...any) {
			problems = append(problems, problemAt(o, fmt.Sprintf("spec.webhookdefinitions[%d]", i), "webhook %s: %s", hook.GenerateName, fmt.Sprintf(format, args...)))
		}
		if slices.ContainsFunc(hooks[:i], func(h v1alpha1.WebhookDescription) bool { return h.GenerateName == hook.GenerateName }) {
			fail("OLM refuses two webhooks of one name")
		}
		if !slices.ContainsFunc(deployments, func(d v1alpha1.StrategyDeploymentSpec) bool { return d.Name == hook.DeploymentName }) {
			fail("the bundle has no deployment %q", hook.DeploymentName)
		}
		if slices.ContainsFunc(hook.Rules, couldBlockOLM) {
			fail("OLM refuses a rule over all API groups, over its own, or over all of %s", admissionv1.GroupName)
		}
	}
	return problems
}

func couldBlockOLM(rule admissionv1.RuleWithOperations) bool {
	return slices.Contains(rule.APIGroups, "*") || slices.Contains(rule.APIGroups, v1alpha1.GroupName) ||
		slices.Contains(rule.APIGroups, admissionv1.GroupName) && slices.Contains(rule.Resources, "*")
}
