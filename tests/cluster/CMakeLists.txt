# cluster_test(NAME CLASS...) runs each unittest class of NAME_test.py.
function(cluster_test name)
  foreach(class ${ARGN})
    mhics_python_test(Cluster.${class} ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py ${class}
                      LABEL cluster)
  endforeach()
endfunction()

cluster_test(ownership Handover Joining SharedBrains)
cluster_test(joining Membership Tls Uploading)
cluster_test(admin Admin)
cluster_test(undo Outputs Undo UndoInCluster)
cluster_test(family Family FamilyInCluster FamilyOnOtherServers)
cluster_test(species Species)
cluster_test(rollout Rollouts RolloutsInCluster)
cluster_test(fixture Fixtures)

# These mostly wait for leases and restarts, or run none of our C++.
if(NOT MHICS_SANITIZE)
  cluster_test(ownership Failures)
  cluster_test(chaos Chaos Checker)
  mhics_python_test(Cluster.LiveZone ${CMAKE_CURRENT_SOURCE_DIR}/sdk_test.py LiveZone
                    LABEL cluster ENVIRONMENT ZONE=$<TARGET_FILE:zone>)
endif()
