# The long studies, as filters of GoogleTest. They get the label `full`, which tools/test leaves out
# unless it is given --full. A test belongs here if it takes several seconds, and a shorter one
# reaches the same code.
set(full_program_tests
  Balancing.ChangesNoBitOfAnyShippedInput
  Balancing.EveryCostAlgorithmSharesTheHotSpotAndChangesNoBit
  Balancing.SixteenRanksGiveTheBitsOfOne
  Burgers3D.ReproducesItsTable
  EulerLevels.TheBitsAreTheSameOnAnyLayoutAndAcrossARestart
  IceSameBits.ImplicitPressureOnMovingLevels
  Interruption.ARunWithALongStepCheckpointsUnasked
  Interruption.FiftyKillsCostNoBitAndNoFile
  Lulesh.GivesTheOriginalsResultsAtItsDefaultSize
  Mpm.ABodyFallsFreelyThroughPeriodicSides
  Mpm.GivesTheSameBitsOnAnyLayoutAcrossMovesAndRestarts
  MpmAllAtOnce.GivesTheSameBits*/all_axisymmetric
  MpmAllAtOnce.GivesTheSameBits*/all_boxes
  MpmOtherWeights.*
  MpmRecordedCase.*/b*
  MpmRecordedCase.*/h*
  MpmRecordedCase.*/inclined_sphere
  MpmRecordedCase.*/nairn_friction
  Output.IsTheSameCompressedOrInLittleMemory
  Radiation.RunsUintahsCasesUnchanged
  RadiationLevels.TheBitsAreTheSameOnAnyLayoutAndAcrossARestart
  Refinement.FindsTheFirstValueThatIsNotFiniteAcrossRegrids
  Refinement.RestartsToTheSameBits
  SameBits.Burger*
  SameBits.PoissonOnSeveralBoxes
  SameBits.Wave
  SolverTest.GivesTheSameBitsOnAnyDecomposition
  UintahCase.*/burger
  UintahCorpus.*
  VortexStreet.ShedsAtBreuersStrouhalNumber
  MpmUintahCase.*/mpm_disks
  *OnALargeGrid)
