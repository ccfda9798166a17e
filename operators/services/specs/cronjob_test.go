package specs

import (
	"testing"

	v1 "brolly.dev/brolly/api/v1"
	"brolly.dev/brolly/internal/testkit"
	"brolly.dev/brolly/internal/workload"
)

func TestCronJobIsStable(t *testing.T) {
	service := testkit.Decode[v1.AppService](t, `{metadata: {name: sweep}, spec: {image: i, args: [sweep], schedule: "@daily", wiring: {database: db}}}`)
	w := workload.Workload{Name: service.Name, Spec: &service.Spec.Workload, Label: v1.LabelAppService, Labels: map[string]string{v1.LabelStack: "shop"}}
	template, err := w.BuildTemplate()
	if err != nil {
		t.Fatal(err)
	}
	testkit.Golden(t, "cronjob.yaml", BuildCronJob(service, w.Labels, template))
}
