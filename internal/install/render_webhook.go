package install

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"example.com/hubd/internal/format/manifest"
)

const (
	validatingKind = "ValidatingWebhookConfiguration"
	mutatingKind   = "MutatingWebhookConfiguration"
	certManagerAPI = "cert-manager.io/v1"
)

func serviceName(deployment string) string { return objectName(deployment) + "-service" }

func certificateName(deployment string) string { return serviceName(deployment) + "-cert" }

// addWebhooks adds what the API server needs to call the CSV's webhooks. The
// certificates that OLM would make come from cert-manager.
func (r *renderer) addWebhooks() error {
	hooks, deployments := r.csv.Spec.WebhookDefinitions, r.csv.Spec.Install.Spec.DeploymentSpecs
	for i := range hooks {
		hook := &hooks[i]
		hook.ContainerPort = cmp.Or(hook.ContainerPort, 443)
		if !slices.ContainsFunc(deployments, func(d v1alpha1.StrategyDeploymentSpec) bool { return d.Name == hook.DeploymentName }) {
			return cannotRender(fmt.Sprintf("the webhook %s names the deployment %q, which the bundle lacks", hook.GenerateName, hook.DeploymentName))
		}
		switch hook.Type {
		case v1alpha1.ValidatingAdmissionWebhook:
			r.addConfiguration(validatingKind, hook, plain(new(hook.GetValidatingWebhook(r.namespace, r.namespaceSelector(), nil))))
		case v1alpha1.MutatingAdmissionWebhook:
			r.addConfiguration(mutatingKind, hook, plain(new(hook.GetMutatingWebhook(r.namespace, r.namespaceSelector(), nil))))
		case v1alpha1.ConversionWebhook:
			r.addConversion(hook)
		}
	}
	for _, deployment := range deployments {
		r.addService(deployment)
	}
	return nil
}

func (r *renderer) namespaceSelector() *metav1.LabelSelector {
	if r.watched == nil {
		return nil
	}
	return &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
		{Key: corev1.LabelMetadataName, Operator: metav1.LabelSelectorOpIn, Values: r.watched},
	}}
}

func (r *renderer) clientConfig(hook *v1alpha1.WebhookDescription) object {
	service := object{"namespace": r.namespace, "name": serviceName(hook.DeploymentName), "port": hook.ContainerPort}
	if hook.WebhookPath != nil {
		service["path"] = *hook.WebhookPath
	}
	return object{"service": service}
}

func (r *renderer) injectCA(o object, hook *v1alpha1.WebhookDescription) {
	fieldsAt(fieldsAt(o, "metadata"), "annotations")["cert-manager.io/inject-ca-from"] = r.namespace + "/" + certificateName(hook.DeploymentName)
}

// addConfiguration gives each webhook its own, as OLM does, since their names may repeat.
func (r *renderer) addConfiguration(kind string, hook *v1alpha1.WebhookDescription, webhook object) {
	webhook["name"], webhook["clientConfig"] = strings.TrimSuffix(hook.GenerateName, "-"), r.clientConfig(hook)
	base := r.namespace + "." + textAt(webhook, "name")
	name := base
	for n := 2; r.objects[objectKey{kind: kind, name: name}] != nil; n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	configuration := newObject("admissionregistration.k8s.io/v1", kind, "", name, nil)
	configuration["webhooks"] = []object{webhook}
	r.injectCA(configuration, hook)
	r.add(configuration)
}

func (r *renderer) addConversion(hook *v1alpha1.WebhookDescription) {
	for _, name := range hook.ConversionCRDs {
		if crd := r.objects[objectKey{kind: manifest.KindCRD, name: name}]; crd != nil {
			fieldsAt(crd, "spec")["conversion"] = object{
				"strategy": "Webhook",
				"webhook":  object{"clientConfig": r.clientConfig(hook), "conversionReviewVersions": hook.AdmissionReviewVersions},
			}
			r.injectCA(crd, hook)
		}
	}
}

// addService adds the Service and the certificate of a deployment that serves webhooks.
func (r *renderer) addService(deployment v1alpha1.StrategyDeploymentSpec) {
	var spec corev1.ServiceSpec
	for _, hook := range r.csv.Spec.WebhookDefinitions {
		if hook.DeploymentName == deployment.Name {
			port := cmp.Or(hook.TargetPort, new(intstr.FromInt32(hook.ContainerPort)))
			spec.Ports = append(spec.Ports, corev1.ServicePort{Name: fmt.Sprintf("https-%d", hook.ContainerPort), Port: hook.ContainerPort, TargetPort: *port})
		}
	}
	if spec.Ports == nil {
		return
	}
	spec.Ports = withoutRepeats(spec.Ports, func(p corev1.ServicePort) string { return p.Name })
	spec.Selector = deployment.Spec.Template.Labels

	service, certificate := serviceName(deployment.Name), certificateName(deployment.Name)
	host := service + "." + r.namespace + ".svc"
	r.add(newObject("v1", "Service", r.namespace, service, plain(&spec)))
	r.add(newObject(certManagerAPI, "Issuer", r.namespace, certificate, object{"selfSigned": object{}}))
	r.add(newObject(certManagerAPI, "Certificate", r.namespace, certificate, object{
		"secretName": certificate,
		"dnsNames":   []string{host, host + ".cluster.local"},
		"issuerRef":  object{"name": certificate},
	}))
}
