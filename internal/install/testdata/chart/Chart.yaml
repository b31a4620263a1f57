apiVersion: v2
name: widget
version: 1.2.0+build.1
