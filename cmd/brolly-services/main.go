// Command brolly-services runs the services operator.
package main

import "brolly.dev/brolly/operators/services"

func main() { services.Operator.Main() }
