package bundler

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"example.com/hubd/internal/format/manifest"
)

// certificateFolders are where OLM mounts the certificate that it makes.
var certificateFolders = []string{"/tmp/k8s-webhook-server/serving-certs", "/apiserver.local.config/certificates"}

var webhookTypes = map[string]v1alpha1.WebhookAdmissionType{
	"ValidatingWebhookConfiguration": v1alpha1.ValidatingAdmissionWebhook,
	"MutatingWebhookConfiguration":   v1alpha1.MutatingAdmissionWebhook,
}

// takeWebhooks describes each webhook by the Deployment that serves it, since
// OLM makes the Service and the certificate.
func (p *parts) takeWebhooks() {
	servers := map[*object]*object{} // by Service
	for _, configuration := range p.take(func(o *object) bool { return webhookTypes[o.Kind] != "" }) {
		for _, hook := range listAt(configuration.body, "webhooks") {
			if definition := p.trace(configuration, fieldsAt(hook, "clientConfig"), servers); definition != nil {
				p.addAdmission(configuration, hook, definition)
			}
		}
	}
	for _, crd := range p.all(manifest.KindCRD) {
		if conversion := fieldsAt(crd.body, "spec", "conversion"); textAt(conversion, "strategy") == "Webhook" {
			p.addConversion(crd, conversion, servers)
		}
	}
	var certificates []string
	for _, service := range p.all(kindService) {
		if d := servers[service]; d != nil {
			certificates = append(certificates, p.takeCertificates(service, d)...)
		}
	}
	for service, d := range servers {
		useOLMCertificate(d, certificates)
		if service.Name == olmService(d) {
			p.drop(service)
		}
	}
}

func olmService(d *object) string { return strings.ReplaceAll(d.Name, ".", "-") + "-service" }

// trace follows a client's configuration to a Deployment and its port, and notes the way in servers.
func (p *parts) trace(owner *object, client fields, servers map[*object]*object) fields {
	name := textAt(client, "service", "name")
	service := p.find(kindService, name)
	selector := fieldsAt(cmp.Or(service, &object{}).body, "spec", "selector")
	i := slices.IndexFunc(p.deployments, func(d *object) bool {
		labels := fieldsAt(d.body, "spec", "template", "metadata", "labels")
		for key, value := range selector {
			if fmt.Sprint(labels[key]) != fmt.Sprint(value) {
				return false
			}
		}
		return len(selector) > 0
	})
	if i < 0 {
		cause := fmt.Sprintf("calls the Service %q, which selects no Deployment of the input", name)
		if name == "" {
			cause = "calls no Service, and OLM sets up only the webhooks that a Deployment serves"
		} else if service == nil {
			cause = fmt.Sprintf("calls the Service %q, which the input lacks", name)
		}
		p.report(owner.problemf("%s", cause).WithFix("mend the input, or leave it out with --exclude %s", owner.id()))
		return nil
	}
	d := p.deployments[i]
	servers[service] = d
	port, given := valueAt(client, "service", "port").(int64)
	if !given {
		port = 443
	}
	definition := fields{"deploymentName": d.Name, "containerPort": port, "targetPort": targetPort(service, d, port)}
	if path := textAt(client, "service", "path"); path != "" {
		definition["webhookPath"] = path
	}
	return definition
}

func targetPort(service, d *object, port int64) any {
	var target any = port
	for _, offered := range listAt(service.body, "spec", "ports") {
		if offered["port"] == port && offered["targetPort"] != nil {
			target = offered["targetPort"]
		}
	}
	for _, container := range containersOf(d) {
		for _, open := range listAt(container, "ports") {
			if name, named := target.(string); named && textAt(open, "name") == name {
				return open["containerPort"]
			}
		}
	}
	return target
}

func (p *parts) addAdmission(configuration *object, hook, definition fields) {
	definition["type"], definition["sideEffects"] = webhookTypes[configuration.Kind], "None"
	if strings.HasSuffix(configuration.APIVersion, "/v1beta1") { // OLM writes v1, whose defaults differ
		definition["admissionReviewVersions"], definition["failurePolicy"] = []string{"v1beta1"}, "Ignore"
		definition["matchPolicy"], definition["timeoutSeconds"] = "Exact", 30
	}
	for _, key := range []string{"admissionReviewVersions", "failurePolicy", "matchPolicy", "objectSelector", "reinvocationPolicy", "rules", "sideEffects", "timeoutSeconds"} {
		if hook[key] != nil {
			definition[key] = hook[key]
		}
	}
	if len(fieldsAt(hook, "namespaceSelector"))+len(listAt(hook, "matchConditions")) > 0 {
		p.report(configuration.warningf("loses the namespaceSelector and matchConditions: OLM has it called in each namespace that the operator watches"))
	}
	p.addWebhook(textAt(hook, "name"), definition)
}

func (p *parts) addConversion(crd *object, conversion fields, servers map[*object]*object) {
	client, versions := fieldsAt(conversion, "webhook", "clientConfig"), valueAt(conversion, "webhook", "conversionReviewVersions")
	if strings.HasSuffix(crd.APIVersion, "/v1beta1") {
		client, versions = fieldsAt(conversion, "webhookClientConfig"), conversion["conversionReviewVersions"]
	}
	definition := p.trace(crd, client, servers)
	if definition == nil {
		return
	}
	if versions == nil {
		versions = []string{"v1beta1"}
	}
	delete(client, "caBundle") // most often a placeholder, which the API server refuses
	definition["type"], definition["sideEffects"] = v1alpha1.ConversionWebhook, "None"
	definition["conversionCRDs"], definition["admissionReviewVersions"] = []string{crd.Name}, versions
	p.addWebhook("convert."+crd.Name, definition)
}

// addWebhook tells namesakes apart: OLM needs that even across types.
func (p *parts) addWebhook(name string, definition fields) {
	unique := name
	for n := 2; slices.ContainsFunc(p.webhooks, func(w fields) bool { return w["generateName"] == unique }); n++ {
		unique = fmt.Sprintf("%s-%d", name, n)
	}
	definition["generateName"] = unique
	p.webhooks = append(p.webhooks, definition)
}

// takeCertificates takes out what made the certificate of service, and returns
// the names of the Secrets that held it.
func (p *parts) takeCertificates(service, d *object) (secrets []string) {
	for _, certificate := range p.take(func(o *object) bool {
		return o.Kind == "Certificate" && strings.Contains(fmt.Sprint(valueAt(o.body, "spec", "dnsNames")), service.Name+".")
	}) {
		secrets = append(secrets, textAt(certificate.body, "spec", "secretName"))
		p.take(func(o *object) bool {
			return strings.HasSuffix(o.Kind, "Issuer") && o.Name == textAt(certificate.body, "spec", "issuerRef", "name")
		})
	}
	p.input.standIns = slices.DeleteFunc(p.input.standIns, func(secret *object) bool {
		mounted := slices.ContainsFunc(listAt(podOf(d), "volumes"), func(v fields) bool { return textAt(v, "secret", "secretName") == secret.Name })
		if !mounted || valueAt(secret.body, "data", "tls.crt") == nil {
			return false
		}
		secrets = append(secrets, secret.Name)
		return true
	})
	return secrets
}

// useOLMCertificate clears the folders where OLM mounts its certificate, and
// points any other mount of the input's certificates at OLM's Secret.
func useOLMCertificate(d *object, secrets []string) {
	cleared, mounted := map[string]bool{}, map[string]bool{}
	for _, container := range containersOf(d) {
		removeFrom(container, "volumeMounts", func(mount fields) bool {
			clashes := slices.Contains(certificateFolders, strings.TrimRight(textAt(mount, "mountPath"), "/"))
			if clashes {
				cleared[textAt(mount, "name")] = true
			} else {
				mounted[textAt(mount, "name")] = true
			}
			return clashes
		})
	}
	removeFrom(podOf(d), "volumes", func(volume fields) bool { return cleared[textAt(volume, "name")] && !mounted[textAt(volume, "name")] })
	for _, volume := range listAt(podOf(d), "volumes") {
		if secret := fieldsAt(volume, "secret"); secret != nil && slices.Contains(secrets, textAt(secret, "secretName")) {
			secret["secretName"] = olmService(d) + "-cert"
		}
	}
}
