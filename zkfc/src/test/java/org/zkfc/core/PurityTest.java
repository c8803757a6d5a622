package org.zkfc.core;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The simulator's verdict holds for what ships only while the decisions stay pure. */
final class PurityTest {
  private static final Set<String> WAYS_OUT =
      Set.of(
          "System",
          "Thread",
          "Runtime",
          "ProcessBuilder",
          "ProcessHandle",
          "Random",
          "SplittableRandom",
          "UUID",
          "Date",
          "Timer",
          "Clock",
          "Instant",
          "LocalDateTime",
          "ZonedDateTime",
          "HAService",
          "PeerService",
          "HealthMonitor",
          "Znodes",
          "ZooKeeperZnodes",
          "ClusterClient");

  private final JavaClasses core =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("org.zkfc.core");

  @Test
  void decisionsUseNoLibraryOfIoOrThreads() {
    classes()
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            "",
            "java.lang",
            "java.lang.invoke",
            "java.lang.runtime",
            "java.time",
            "java.util",
            "java.util.function",
            "java.util.stream",
            "org.jspecify..",
            "org.zkfc.core..",
            "org.zkfc.elector",
            "org.zkfc.elector.state",
            "org.zkfc.health")
        .check(core);
  }

  @Test
  void decisionsReachNoClockRandomnessOrService() {
    noClasses()
        .should()
        .dependOnClassesThat(
            DescribedPredicate.<JavaClass>describe(
                "lead out", type -> WAYS_OUT.contains(type.getSimpleName())))
        .orShould()
        .callMethod(Math.class, "random")
        .check(core);
  }
}
