package compare

import (
	"slices"

	"example.com/hubd/internal/model"
)

// webhooks runs after crds, so as not to repeat a change of conversion.
func (d *releaseDiff) webhooks() {
	type id struct{ kind, name string }
	index := func(r *model.Release) map[id]*model.Webhook {
		hooks := map[id]*model.Webhook{}
		for _, hook := range r.Webhooks {
			key := id{hook.Type, hook.Name}
			if first := hooks[key]; first != nil {
				hook.Rules = slices.Concat(first.Rules, hook.Rules)
			}
			hooks[key] = &hook
		}
		return hooks
	}
	before, after := index(d.from), index(d.to)
	for _, key := range keysOfBoth(before, after) {
		switch a, b := before[key], after[key]; {
		case a != nil && b != nil:
			d.webhook(a, b)
		case key.kind == "conversion" && slices.ContainsFunc(d.changes, func(c Change) bool { return c.Subject == key.name && c.Path == conversionPath }):
		case a == nil && complete(d.from, model.AreaWebhooks):
			d.add(model.AreaWebhooks, Review, key.name, "a %s webhook was added", key.kind)
		case b == nil && complete(d.to, model.AreaWebhooks):
			d.add(model.AreaWebhooks, Review, key.name, "the %s webhook was removed", key.kind)
		}
	}
}

func (d *releaseDiff) webhook(a, b *model.Webhook) {
	if a.FailurePolicy != b.FailurePolicy {
		d.add(model.AreaWebhooks, Review, b.Name, "the %s webhook's failure policy changed from %s to %s", b.Type, a.FailurePolicy, b.FailurePolicy)
	}
	var before, after rights
	if scope := (target{scope: everywhere}); !before.grant(scope, a.Rules) || !after.grant(scope, b.Rules) {
		d.add(model.AreaWebhooks, Unknown, b.Name, "the %s webhook has too many rules to compare", b.Type)
		return
	}
	for t, operations := range after.beyond(before.covers) {
		d.add(model.AreaWebhooks, Review, b.Name, "the %s webhook now intercepts %s", b.Type, t.describe(operations))
	}
	for t, operations := range before.beyond(after.covers) {
		d.add(model.AreaWebhooks, Safe, b.Name, "the %s webhook no longer intercepts %s", b.Type, t.describe(operations))
	}
}
