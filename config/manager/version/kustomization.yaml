# Generated: the working tree's version, by which the stack operator knows the others'.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
labels:
  - pairs: {app.kubernetes.io/version: 0.3.0}
    includeTemplates: true
