package footprint

import (
	"cmp"
	"strings"

	"example.com/hubd/internal/format/manifest"
	"example.com/hubd/internal/model"
)

func (b *Builder) addWebhooks(o manifest.Object, kind string) {
	var hooks []struct {
		Name, FailurePolicy string
		Rules               []struct{ APIGroups, Resources, Operations []string }
	}
	b.decode(o, &hooks, []string{"webhooks"}, model.AreaWebhooks)
	defaultPolicy := "Fail"
	if strings.HasSuffix(o.APIVersion, "/v1beta1") {
		defaultPolicy = "Ignore"
	}
	for _, hook := range hooks {
		w := model.Webhook{Name: hook.Name, Type: kind, FailurePolicy: cmp.Or(hook.FailurePolicy, defaultPolicy)}
		for _, r := range hook.Rules {
			w.Rules = append(w.Rules, model.Rule{APIGroups: r.APIGroups, Resources: r.Resources, Verbs: r.Operations})
		}
		b.AddWebhook(w)
	}
}
