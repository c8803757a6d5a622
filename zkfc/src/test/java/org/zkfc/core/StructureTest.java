package org.zkfc.core;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaCall;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaConstructorCall;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.zkfc.core.phase.Phase;
import org.zkfc.core.phase.Phases;

/** Keeps true what the core's package-info tells a newcomer. */
final class StructureTest {
  private static final Path STORY = Path.of("src/main/java/org/zkfc/core/package-info.java");
  private static final List<String> TOP_DOWN =
      List.of("report", "phase", "proof", "candidate", "lease", "local", "cluster", "turn");
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .withImportOption(location -> !location.contains("-tests.jar"))
          .importPackages("org.zkfc");

  @Test
  void eachPackageUsesOnlyThoseBelowIt() throws IOException {
    assertThat(Files.readString(STORY)).contains(String.join(", ", TOP_DOWN));
    List<String> above = new ArrayList<>(List.of("org.zkfc.core"));
    for (String layer : TOP_DOWN) {
      noClasses()
          .that()
          .resideInAPackage("org.zkfc.core." + layer)
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(above.toArray(String[]::new))
          .check(PRODUCT);
      above.add("org.zkfc.core." + layer);
    }
  }

  @Test
  void noPackagesFormACycle() {
    slices().matching("org.(**)").should().beFreeOfCycles().check(PRODUCT);
  }

  @Test
  void theTableHasEveryPhaseAndTransition() throws IOException {
    Map<String, Set<String>> table = new TreeMap<>();
    Pattern.compile("(?m)^ \\* (\\w+) +\\|.*\\| (.*)$")
        .matcher(Files.readString(STORY))
        .results()
        .forEach(row -> table.put(row.group(1), new TreeSet<>(List.of(row.group(2).split(" ")))));

    Map<String, Set<String>> code = new TreeMap<>();
    for (JavaClass phase : PRODUCT.get(Phase.class).getAllSubclasses()) {
      Set<String> next = new TreeSet<>();
      phase.getCodeUnitCallsFromSelf().forEach(call -> addPhasesMadeBy(call, next));
      next.remove(phase.getSimpleName());
      code.put(phase.getSimpleName(), next);
    }

    assertThat(table).isEqualTo(code);
  }

  private static void addPhasesMadeBy(JavaCall<?> call, Set<String> phases) {
    JavaClass made =
        call instanceof JavaConstructorCall
            ? call.getTargetOwner()
            : call.getTarget().getRawReturnType();
    if (call.getTargetOwner().isEquivalentTo(Phases.class)) {
      call.getTarget()
          .resolveMember()
          .orElseThrow()
          .getCallsFromSelf()
          .forEach(inner -> addPhasesMadeBy(inner, phases));
    } else if (made.isAssignableTo(Phase.class)
        && !made.getModifiers().contains(JavaModifier.ABSTRACT)) {
      phases.add(made.getSimpleName());
    }
  }
}
