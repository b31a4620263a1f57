package cluster

import (
	"cmp"
	"path"
	"strings"

	"example.com/hubd/internal/model"
)

func (inv *Inventory) argoRecords() []record {
	var records []record
	for _, o := range inv.objects {
		if !o.is(argoGroup, "Application") {
			continue
		}
		deployed, sure := lastSync(&o)
		origins, revisions := deployed.Sources, deployed.Revisions
		if len(origins) == 0 {
			origins, revisions = []origin{deployed.Source}, []string{deployed.Revision}
		}
		for i, from := range origins {
			r := record{
				method: model.MethodHelm, repository: from.RepoURL,
				Namespace: o.Spec.Destination.Namespace, Name: path.Base(from.Chart), Evidence: FromArgoCD, Object: o.String(),
			}
			if from.Chart == "" {
				if !strings.HasPrefix(from.RepoURL, "oci://") {
					continue // plain files or a chart in git: its images tell
				}
				r.repository, r.Name = path.Split(strings.TrimRight(from.RepoURL, "/"))
			}
			// The target may be a range, and the revision a digest.
			if i < len(revisions) && model.ValidVersion(revisions[i]) {
				r.Version = revisions[i]
			} else if model.ValidVersion(from.TargetRevision) {
				r.Version = from.TargetRevision
			}
			if !sure {
				r.note("Argo CD records no sync, so this is the version that it aims for")
			}
			records = append(records, r)
		}
	}
	return records
}

// lastSync returns what an Application last deployed, or else what it aims for.
func lastSync(app *object) (deployed synced, sure bool) {
	deployed, sure = app.Status.Sync, app.Status.Sync.Status == "Synced"
	if history := app.Status.History; !sure && len(history) > 0 {
		deployed, sure = history[len(history)-1], true
	}
	if cmp.Or(deployed.Source.RepoURL, deployed.Source.Chart) == "" && len(deployed.Sources) == 0 {
		deployed.sources = app.Spec.sources
	}
	return deployed, sure
}
