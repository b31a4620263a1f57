package helm

import (
	"bytes"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"

	"example.com/hubd/internal/model"
)

// Override makes values the defaults of the chart in files, with the effect of
// helm's --values. The error is a [model.Problem] without a path.
func Override(files Files, values []byte) error {
	wanted, err := common.ReadValues(values)
	if err != nil {
		return model.Problemf(model.CodeInvalidYAML, "", "not a values file: %v", err)
	}
	defaults, err := common.ReadValues(files[ValuesFile])
	if err != nil {
		return invalid("the chart's %s cannot be read: %v", ValuesFile, err)
	}
	merged, err := common.Values(commonutil.CoalesceTables(wanted, defaults)).YAML()
	files[ValuesFile] = []byte(merged)
	return err
}

// UsesChance reports whether the chart in files may ask for a random value, a
// key or the time. A [Renderer] gives it fixed ones, which are no secret.
func UsesChance(files Files, limits model.Limits) bool {
	for name, data := range files {
		if strings.HasSuffix(name, ".tgz") {
			if sub, err := Unpack(data, limits, func(string) bool { return true }); err == nil && UsesChance(sub, limits) {
				return true
			}
		} else if bytes.Contains(data, []byte("{{")) && !bytes.Equal(withStandIns(data), data) {
			return true
		}
	}
	return false
}
