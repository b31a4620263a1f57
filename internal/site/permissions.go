package site

import (
	"cmp"
	"html/template"
	"maps"
	"slices"
	"strings"

	"example.com/hubd/internal/model"
)

type permissionsView struct {
	releaseView
	Risks  []risk
	Grants []grant
}

// A grant is all that one subject may do in one scope.
type grant struct {
	Subject, Scope string
	ClusterWide    bool
	// Watched is true where OLM grants the rights in each namespace that the operator watches.
	Watched bool
	// External names the roles whose rules only the cluster knows.
	External  []string
	Abilities []ability
}

// An ability is something that may be done, with what it may be done to.
type ability struct {
	Action  string
	Targets template.HTML
}

// A target is a resource, a URL, or some named objects of a resource.
type target struct{ group, name string }

func (v releaseView) permissionsPage() *page {
	return v.tabbed("permissions", "Permissions", permissionsView{v, v.risks(), grantsOf(&v.Release.Release)})
}

func grantsOf(release *model.Release) []grant {
	var grants []grant
	var rules [][]model.Rule
	for _, p := range release.Permissions {
		subject, scope, watched := subjectOf(p), scopeOf(p), release.WhereItWatches(p)
		if watched {
			scope = "in each namespace that it watches"
		}
		i := slices.IndexFunc(grants, func(g grant) bool { return g.Subject == subject && g.Scope == scope })
		if i < 0 {
			i, grants, rules = len(grants), append(grants, grant{Subject: subject, Scope: scope, ClusterWide: p.ClusterWide, Watched: watched}), append(rules, nil)
		}
		if rules[i] = append(rules[i], p.Rules...); p.External {
			grants[i].External = append(grants[i].External, p.Role)
		}
	}
	for i := range grants {
		grants[i].Abilities = abilitiesOf(rules[i])
	}
	return grants
}

func subjectOf(p model.Permission) string {
	if kind, name, found := strings.Cut(p.Subject, ":"); found {
		return kind + " " + name
	}
	return "Service account " + p.Subject
}

func scopeOf(p model.Permission) string {
	switch {
	case p.ClusterWide:
		return "cluster-wide"
	case p.Namespace != "":
		return "in the namespace " + p.Namespace
	}
	return "in its own namespace"
}

// maxTargets bounds the product of the lists in one subject's rules.
const maxTargets = 5000

// abilitiesOf merges rules by what they apply to, and lists the widest abilities first.
func abilitiesOf(rules []model.Rule) []ability {
	verbs, budget := map[target][]string{}, maxTargets
	for _, rule := range rules {
		for t := range targetsOf(rule) {
			if budget--; budget < 0 {
				return []ability{{"Too many to list", "The release's JSON has every rule."}}
			}
			verbs[t] = append(verbs[t], rule.Verbs...)
		}
	}
	byAction := map[string][]target{}
	for t, granted := range verbs {
		if action := actionOf(granted); action != "" {
			byAction[action] = append(byAction[action], t)
		}
	}
	width := func(action string) int {
		if action == anything {
			return len(verbWords) + 1
		}
		return strings.Count(action, ",")
	}
	var abilities []ability
	for _, action := range slices.SortedFunc(maps.Keys(byAction), func(a, b string) int { return cmp.Or(width(b)-width(a), cmp.Compare(a, b)) }) {
		abilities = append(abilities, ability{Action: action, Targets: listTargets(byAction[action])})
	}
	return abilities
}

func targetsOf(rule model.Rule) func(yield func(target) bool) {
	var named string
	if len(rule.ResourceNames) > 0 {
		named = " (only " + strings.Join(rule.ResourceNames, ", ") + ")"
	}
	return func(yield func(target) bool) {
		for _, url := range rule.NonResourceURLs {
			if !yield(target{"URL", url}) {
				return
			}
		}
		for _, group := range rule.APIGroups {
			for _, resource := range rule.Resources {
				if !yield(target{orEvery(cmp.Or(group, "core"), "every API group"), orEvery(resource, "every resource") + named}) {
					return
				}
			}
		}
	}
}

func orEvery(name, every string) string {
	if name == "*" {
		return every
	}
	return name
}

const anything = "Anything"

var verbWords = [][2]string{
	{"get", "read"},
	{"list", "read"},
	{"watch", "read"},
	{"create", "create"},
	{"update", "change"},
	{"patch", "change"},
	{"delete", "delete"},
	{"deletecollection", "delete"},
}

// actionOf words verbs, such as "Read, change". One that has no plainer word stays as it is.
func actionOf(verbs []string) string {
	if slices.Contains(verbs, "*") {
		return anything
	}
	var words []string
	others := slices.Sorted(slices.Values(verbs))
	for _, pair := range verbWords {
		if slices.Contains(verbs, pair[0]) {
			words, others = append(words, pair[1]), slices.DeleteFunc(others, func(v string) bool { return v == pair[0] })
		}
	}
	return capitalized(strings.Join(slices.Compact(append(words, others...)), ", "))
}

// listTargets gives each API group a line.
func listTargets(targets []target) template.HTML {
	slices.SortFunc(targets, func(a, b target) int { return cmp.Or(cmp.Compare(a.group, b.group), cmp.Compare(a.name, b.name)) })
	var out markup
	out.raw(`<ul class="plain">`)
	for i, t := range targets {
		if i > 0 && targets[i-1].group == t.group {
			out.raw(", ")
		} else {
			out.raw("<li>")
		}
		out.text(t.name)
		if i+1 == len(targets) || targets[i+1].group != t.group {
			out.raw(" ")
			out.element("code", t.group)
			out.raw("</li>")
		}
	}
	out.raw("</ul>")
	return out.html()
}
