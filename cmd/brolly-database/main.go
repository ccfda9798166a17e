// Command brolly-database runs the database operator.
package main

import (
	"os"

	databasecontroller "brolly.dev/brolly/operators/database/controller"
)

func main() {
	databasecontroller.New(os.Getenv("RELATED_IMAGE_POSTGRESQL")).Main()
}
