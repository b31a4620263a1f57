package bundler

import (
	"maps"
	"slices"
	"strings"

	"example.com/hubd/internal/format/yamldoc"
	"example.com/hubd/internal/model"
)

var bindingKinds = []string{"RoleBinding", "ClusterRoleBinding"}

// A grant is the rules of one service account, as a CSV holds them.
type grant struct {
	Account string   `yaml:"serviceAccountName"`
	Rules   []fields `yaml:"rules"`
}

func addGrant(grants []grant, account string, rules []fields) []grant {
	i := slices.IndexFunc(grants, func(g grant) bool { return g.Account == account })
	if i < 0 {
		return append(grants, grant{Account: account, Rules: slices.Clone(rules)})
	}
	grants[i].Rules = append(grants[i].Rules, rules...)
	return grants
}

// takePermissions folds the roles that are bound to the operator's service
// accounts into grants, which OLM binds in whichever namespace it installs to.
func (p *parts) takePermissions() {
	var accounts []string
	for _, d := range p.deployments {
		accounts = append(accounts, accountOf(d))
	}
	for _, account := range p.all(kindAccount) {
		accounts = append(accounts, account.Name)
	}
	folded, stillBound := map[*object]bool{}, map[*object]bool{}
	for _, binding := range p.all(bindingKinds...) {
		role := p.roleOf(binding)
		if binding.Kind == "RoleBinding" && !p.isHome(binding.Namespace) && len(p.home) > 0 {
			p.report(binding.warningf("is left out: OLM cannot grant rights in %s", binding.Namespace))
			p.drop(binding)
			folded[role] = true
			continue
		}
		ours := func(subject fields) bool {
			return textAt(subject, "kind") == kindAccount && slices.Contains(accounts, textAt(subject, "name")) &&
				(p.isHome(textAt(subject, "namespace")) || len(p.home) == 0)
		}
		if p.fold(binding, role, ours) {
			folded[role] = true
		}
		if len(listAt(binding.body, "subjects")) == 0 {
			p.drop(binding)
		} else {
			stillBound[role] = true
		}
	}
	p.take(func(o *object) bool { return folded[o] && !stillBound[o] && !p.isAggregated(o) })
	p.noteUnbound(stillBound)
	p.takeAccounts()
}

// noteUnbound tells of the roles whose binding seems to be missing from the input.
func (p *parts) noteUnbound(bound map[*object]bool) {
	if len(p.permissions)+len(p.clusterPermissions) > 0 {
		return // spare roles are then meant for the operator's users
	}
	for _, role := range p.all("Role", "ClusterRole") {
		if !bound[role] && !p.isAggregated(role) {
			p.report(role.warningf("is bound to nobody, and the CSV grants the operator nothing").WithFix("add the role's binding to the input"))
		}
	}
}

func (p *parts) roleOf(binding *object) (found *object) {
	for _, role := range p.all(textAt(binding.body, "roleRef", "kind")) {
		if role.Name != textAt(binding.body, "roleRef", "name") {
			continue
		}
		if role.Kind == "ClusterRole" || role.Namespace == binding.Namespace || p.isHome(role.Namespace) && p.isHome(binding.Namespace) {
			found = role
		}
	}
	return found
}

// fold moves our subjects from binding into grants, if the role's rules are known.
func (p *parts) fold(binding, role *object, ours func(fields) bool) (folded bool) {
	name := textAt(binding.body, "roleRef", "name")
	var rules []fields
	known := role != nil && role.body["aggregationRule"] == nil
	if known {
		rules = listAt(role.body, "rules")
	} else if role == nil && name == "cluster-admin" {
		all := []string{"*"}
		known, rules = true, []fields{{"apiGroups": all, "resources": all, "verbs": all}}
		if binding.Kind == "ClusterRoleBinding" {
			rules = append(rules, fields{"nonResourceURLs": all, "verbs": all})
		}
	}
	removeFrom(binding.body, "subjects", func(subject fields) bool {
		switch {
		case !ours(subject):
			return false
		case known && binding.Kind == "RoleBinding":
			p.permissions = addGrant(p.permissions, textAt(subject, "name"), rules)
		case known:
			p.clusterPermissions = addGrant(p.clusterPermissions, textAt(subject, "name"), rules)
		case binding.Kind == "RoleBinding":
			delete(subject, "namespace") // it then means the binding's own
		default:
			p.report(binding.warningf("grants %s only where the operator is installed in %s", name, textAt(subject, "namespace")).
				WithFix("write the rules in a ClusterRole of the input"))
		}
		folded = folded || known
		return known
	})
	return folded
}

// isAggregated reports whether another role may gather the rules of role.
func (p *parts) isAggregated(role *object) bool {
	for label := range maps.Keys(fieldsAt(role.body, "metadata", "labels")) {
		if strings.Contains(label, "aggregate") {
			return true
		}
	}
	return role.Kind == "ClusterRole" && slices.ContainsFunc(p.all("ClusterRole"), func(o *object) bool { return o.body["aggregationRule"] != nil })
}

// takeAccounts leaves the creation of service accounts to OLM, which makes one
// for each grant, and refuses a file for one that a Deployment uses.
func (p *parts) takeAccounts() {
	isGranted := func(name string) bool {
		return slices.ContainsFunc(slices.Concat(p.permissions, p.clusterPermissions), func(g grant) bool { return g.Account == name })
	}
	for _, d := range p.deployments {
		name := accountOf(d)
		if !isGranted(name) && name != "default" {
			p.permissions = addGrant(p.permissions, name, nil)
		}
		account := p.find(kindAccount, name)
		for _, key := range []string{"imagePullSecrets", "automountServiceAccountToken"} {
			if pod := podOf(d); account != nil && account.body[key] != nil && pod != nil && pod[key] == nil {
				pod[key] = account.body[key]
			}
		}
	}
	for _, account := range p.take(func(o *object) bool { return o.Kind == kindAccount && isGranted(o.Name) }) {
		if len(account.annotations()) > 0 {
			p.report(account.warningf("loses its annotations: OLM creates it"))
		}
	}
}

// warnOfWidening tells where OLM's AllNamespaces mode, which grants namespaced
// permissions in every namespace, would newly open the cluster's Secrets.
func (p *parts) warnOfWidening(at model.Problem) {
	readsSecrets := func(g grant) bool {
		var rules []model.Rule
		yamldoc.Decode("", nodeOf(g.Rules), &rules)
		return slices.ContainsFunc(rules, func(r model.Rule) bool {
			return len(r.ResourceNames) == 0 && (r.Allows("get", "", "secrets") || r.Allows("list", "", "secrets"))
		})
	}
	for _, g := range p.permissions {
		if readsSecrets(g) && !slices.ContainsFunc(p.clusterPermissions, func(c grant) bool { return c.Account == g.Account && readsSecrets(c) }) {
			at.Message = "installed for all namespaces, " + g.Account + " may read every Secret; the input lets it read only those of its own namespace"
			p.report(at.WithFix("narrow the rule with resourceNames, or turn AllNamespaces off"))
		}
	}
}
