package cluster

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"example.com/hubd/internal/model"
)

// copiedFrom marks the copies of a CSV that OLM puts in the namespaces that it watches.
const copiedFrom = "olm.copiedFrom"

func csvObject(namespace, name string) string {
	return "ClusterServiceVersion " + namespace + "/" + name
}

func (inv *Inventory) olmV0Records() []record {
	type place struct{ namespace, csv string }
	records := map[place]*record{}
	recordOf := func(o *object, csv string) *record {
		at := place{o.Metadata.Namespace, csv}
		if records[at] == nil {
			records[at] = &record{
				method: model.MethodOLM, bundle: csv,
				Namespace: at.namespace, Evidence: FromOLMv0, Object: csvObject(at.namespace, csv),
			}
		}
		return records[at]
	}
	for _, o := range inv.objects {
		switch {
		case o.is(olmV0Group, "Subscription") && o.Status.InstalledCSV != "":
			r := recordOf(&o, o.Status.InstalledCSV)
			r.Name, r.Channel = o.Spec.Name, o.Spec.Channel
		case o.is(olmV0Group, "ClusterServiceVersion") && o.label(copiedFrom) == "" && o.Status.Reason != "Copied":
			r := recordOf(&o, o.Metadata.Name)
			r.Name, r.Version = cmp.Or(r.Name, packageLabel(&o)), o.Spec.Version
			if phase := o.Status.Phase; phase != "" && phase != "Succeeded" {
				r.note("its phase is %s", phase)
			}
		}
	}
	var all []record
	for _, r := range records {
		all = append(all, *r)
	}
	return all
}

// packageLabel reads the label operators.coreos.com/PACKAGE.NAMESPACE. OLM cuts
// long ones short, and they then tell nothing.
func packageLabel(csv *object) string {
	for _, key := range slices.Sorted(maps.Keys(csv.Metadata.Labels)) {
		rest, ours := strings.CutPrefix(key, olmV0Group+"/")
		if name, whole := strings.CutSuffix(rest, "."+csv.Metadata.Namespace); ours && whole {
			return name
		}
	}
	return ""
}

func (inv *Inventory) olmV1Records() []record {
	var records []record
	for _, o := range inv.objects {
		bundle, catalog := o.Status.Install.Bundle, o.Spec.Source.Catalog
		if !o.is(olmV1Group, "ClusterExtension") || bundle.Name == "" {
			continue
		}
		r := record{
			method: model.MethodOLM, bundle: bundle.Name,
			Namespace: o.Spec.Namespace, Name: catalog.PackageName, Version: bundle.Version, Evidence: FromOLMv1, Object: o.String(),
		}
		if len(catalog.Channels) == 1 {
			r.Channel = catalog.Channels[0]
		}
		records = append(records, r)
	}
	return records
}
