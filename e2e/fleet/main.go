// Command fleet measures Brolly with many Stacks, beside kro and beside the same objects created directly.
// Run it by make bench-fleet or make bench-scale, which give it a network of its own.
//
//	fleet [-stacks N] compare|brolly|large|crowded|wide|broken...
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"text/tabwriter"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
)

var (
	stackCount   = flag.Int("stacks", 200, "the size of a fleet; the large one has ten times as many")
	idleDuration = flag.Duration("rest", 10*time.Minute, "for how long the large fleet is watched at rest")
)

// must ends a run that has gone wrong. The deferred calls stop its processes.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

func mustValue[T any](value T, err error) T {
	must(err)
	return value
}

func main() {
	flag.Parse()
	ctrl.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
	log.SetFlags(log.Ltime)
	runs := map[string]func(){"compare": runCompare, "brolly": runBrollyOnly, "large": runLarge, "crowded": runCrowded, "wide": runWide, "broken": runBroken}
	for _, name := range flag.Args() {
		if runs[name] == nil {
			log.Fatalf("no run %q", name)
		}
		runs[name]()
	}
}

// printTable prints rows of values.
func printTable(rows ...[]any) {
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for _, value := range row {
			if number, is := value.(float64); is {
				value = fmt.Sprintf("%.2f", number)
			}
			mustValue(fmt.Fprint(w, value, "\t"))
		}
		mustValue(fmt.Fprintln(w))
	}
	must(w.Flush())
}
