apiVersion: v2
name: pacer
description: Steers Spark jobs to their deadlines, for a team.
type: application
version: 0.1.0
appVersion: 0.1.0
