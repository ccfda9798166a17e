# Teaches Argo CD the health of Brolly's kinds:
#   kubectl -n argocd patch configmap argocd-cm --patch-file config/argocd/health.yaml
data:
  resource.customizations.health.brolly.dev_Stack: &check |
    local health = {status = "Progressing", message = "waiting for the operator"}
    if obj.status == nil or obj.status.conditions == nil or obj.status.observedGeneration ~= obj.metadata.generation then
      return health
    end
    local states = {Ready = "Healthy", Reconciling = "Progressing", Stalled = "Degraded", Paused = "Suspended"}
    for _, condition in ipairs(obj.status.conditions) do
      if condition.status == "True" and states[condition.type] ~= nil then
        health = {status = states[condition.type], message = condition.message}
      end
    end
    return health
  resource.customizations.health.brolly.dev_Server: *check
  resource.customizations.health.brolly.dev_AppService: *check
  resource.customizations.health.brolly.dev_Database: *check
  resource.customizations.health.brolly.dev_StackBackup: *check
  resource.customizations.health.brolly.dev_StackRestore: *check
  resource.customizations.health.brolly.dev_DatabaseBackup: *check
  resource.customizations.health.brolly.dev_DatabaseRestore: *check
