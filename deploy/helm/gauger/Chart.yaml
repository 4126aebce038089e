apiVersion: v2
name: gauger
description: Who holds each GPU and NPU, what they do with it, and what it costs
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
