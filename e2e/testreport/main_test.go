package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestWriteReport(t *testing.T) {
	const passed = `{"Action":"output","Package":"a/p","Test":"TestQueued","Output":"hidden\n"}
{"Action":"attr","Package":"a/p","Test":"TestQueued","Key":"queued","Value":"8s"}
{"Action":"pass","Package":"a/p","Test":"TestQueued","Elapsed":10}
{"Action":"pass","Package":"a/p","Test":"TestSlow","Elapsed":5}
{"Action":"skip","Package":"a/notests"}`
	const skipped = `{"Action":"skip","Package":"a/p","Test":"TestSkipped"}`
	const printed = `{"Action":"output","Package":"a/p","Test":"TestBroken","Output":"cause\n"}` + "\n"
	const asserted = `{"Action":"output","Package":"a/p","Test":"TestBroken","OutputType":"error","Output":"expected 1\n"}
{"Action":"output","Package":"a/p","Test":"TestBroken","OutputType":"error-continue","Output":"actual 2\n"}
` + printed + `{"Action":"fail","Package":"a/p","Test":"TestBroken"}`
	for name, test := range map[string]struct {
		input                         string
		failOnSkip                    bool
		expectedOutput, expectedError string
	}{
		"slowest first":    {passed, true, "5.0 s  pass  p TestSlow\n     2.0 s  pass  p TestQueued\n", "<nil>"},
		"a skip":           {skipped, false, "skip  p TestSkipped", "<nil>"},
		"a skip in CI":     {skipped, true, "skip  p TestSkipped", "SKIP: p TestSkipped"},
		"a failure":        {printed + `{"Action":"fail","Package":"a/p","Test":"TestBroken"}`, false, "cause\n", "FAIL: p TestBroken"},
		"an assertion":     {asserted, false, "p TestBroken failed:\nexpected 1\nactual 2\n", "FAIL: p TestBroken"},
		"a timeout":        {printed + `{"Action":"fail","Package":"a/p"}`, false, "cause\n", "FAIL: p"},
		"a compiler error": {`{"Action":"build-output","Output":"undefined: x\n"}`, false, "undefined: x\n", "<nil>"},
	} {
		var output strings.Builder
		err := writeReport(&output, strings.NewReader(test.input), options{failOnSkip: test.failOnSkip})
		if actual := output.String(); !strings.Contains(actual, test.expectedOutput) || strings.Contains(actual, "hidden") {
			t.Errorf("%s: expected output with %q, actual %q", name, test.expectedOutput, actual)
		}
		if actual := fmt.Sprint(err); actual != test.expectedError {
			t.Errorf("%s: expected error %q, actual %q", name, test.expectedError, actual)
		}
	}
}
