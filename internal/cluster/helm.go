package cluster

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"

	"example.com/hubd/internal/model"
)

const maxHelmRelease = 256 << 20

// chartMetadata is all that is decoded of a Helm release: never its values or manifests.
type chartMetadata struct {
	Name, Version, AppVersion, Description string
}

// helmRecords gives each release at its deployed revision; without one, at its last.
func (inv *Inventory) helmRecords() []record {
	revisions := map[string][]*object{}
	for i, o := range inv.objects {
		if status := o.label("status"); o.APIVersion == "v1" && o.label("owner") == "helm" && o.Kind != "Pod" && status != "superseded" && status != "uninstalled" {
			name := o.Metadata.Namespace + "/" + o.label("name")
			revisions[name] = append(revisions[name], &inv.objects[i])
		}
	}
	var records []record
	for _, name := range slices.Sorted(maps.Keys(revisions)) {
		newestFirst := revisions[name]
		slices.SortFunc(newestFirst, func(a, b *object) int { return revision(b) - revision(a) })
		last := newestFirst[0]
		current := newestFirst[max(0, slices.IndexFunc(newestFirst, func(o *object) bool { return o.label("status") == "deployed" }))]
		chart, err := decodeRelease(current)
		if err != nil {
			inv.gap("the Helm release %s cannot be read: %v", name, err)
			continue
		}
		r := record{
			method: model.MethodHelm, description: chart.Description,
			Namespace: current.Metadata.Namespace, Name: chart.Name, Version: chart.Version, AppVersion: chart.AppVersion,
			Evidence: FromHelm, Object: "Helm release " + name,
		}
		if status := last.label("status"); status != "deployed" {
			r.note("its last revision, %d, is %s", revision(last), status)
		}
		records = append(records, r)
	}
	return records
}

func revision(o *object) int {
	number, _ := strconv.Atoi(o.label("version")) // one without a number counts as the oldest
	return number
}

func decodeRelease(o *object) (chartMetadata, error) {
	data, err := base64.StdEncoding.DecodeString(o.Data.Release)
	if err == nil && o.Kind == "Secret" {
		data, err = base64.StdEncoding.DecodeString(string(data))
	}
	if err != nil {
		return chartMetadata{}, err
	}
	var content io.Reader = bytes.NewReader(data)
	if !bytes.HasPrefix(data, []byte("{")) {
		if content, err = gzip.NewReader(content); err != nil {
			return chartMetadata{}, fmt.Errorf("data.release is not what Helm writes: %w", err)
		}
	}
	var release struct {
		Chart struct{ Metadata chartMetadata }
	}
	if err := json.NewDecoder(io.LimitReader(content, maxHelmRelease)).Decode(&release); err != nil {
		return chartMetadata{}, fmt.Errorf("data.release is not JSON of at most %d MiB: %w", maxHelmRelease>>20, err)
	}
	return release.Chart.Metadata, nil
}
