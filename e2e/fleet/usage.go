package main

import (
	"context"
	"log"
	"maps"
	"path"
	"regexp"
	"strconv"
	"time"

	"github.com/prometheus/procfs"
	"k8s.io/apimachinery/pkg/util/wait"
)

var writeCountPattern = regexp.MustCompile(`(?m)^apiserver_request_total\{.*,resource="([^"]+)",.*subresource="([^"]*)",verb="(?:POST|PUT|PATCH|APPLY|DELETE)".*\} (\S+)$`)

// countWrites returns the API server's count of write requests by resource, from all clients, but for leases.
func (p *controlPlane) countWrites() map[string]float64 {
	counts := map[string]float64{}
	for _, match := range writeCountPattern.FindAllSubmatch(mustValue(p.core.RESTClient().Get().AbsPath("/metrics").DoRaw(p.ctx)), -1) {
		counts[path.Join(string(match[1]), string(match[2]))] += mustValue(strconv.ParseFloat(string(match[3]), 64))
	}
	delete(counts, "leases")
	return counts
}

// countWritesSince returns their number, and logs them by resource.
func (p *controlPlane) countWritesSince(before map[string]float64) (total float64) {
	now := p.countWrites()
	for name := range now {
		if now[name] -= before[name]; now[name] == 0 {
			delete(now, name)
		}
		total += now[name]
	}
	log.Print("writes: ", now)
	return total
}

// waitForIdle waits until the cluster has written nothing for two seconds.
func (p *controlPlane) waitForIdle() {
	var last map[string]float64
	must(wait.PollUntilContextTimeout(p.ctx, 2*time.Second, 10*time.Minute, true, func(context.Context) (bool, error) {
		before := last
		last = p.countWrites()
		return maps.Equal(before, last), nil
	}))
}

// getCPUSeconds returns the seconds that processes have used together.
func (p *controlPlane) getCPUSeconds(names ...string) (seconds float64) {
	for _, name := range names {
		seconds += mustValue(mustValue(procfs.NewProc(p.processes[name].Process.Pid)).Stat()).CPUTime()
	}
	return seconds
}

// getPeakMemory returns the most memory that each process has had, in MiB.
func (p *controlPlane) getPeakMemory(names ...string) (all []int) {
	for _, name := range names {
		all = append(all, int(mustValue(mustValue(procfs.NewProc(p.processes[name].Process.Pid)).NewStatus()).VmHWM>>20))
	}
	return all
}
