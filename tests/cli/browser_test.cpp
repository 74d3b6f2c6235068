// WebGPU under the layer, and the command's pages, in headless Chromium.

#include <gmock/gmock.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "tests/cli/command.h"
#include "tests/support/files.h"

namespace downshift::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using CommandLine = std::vector<std::string>;

CommandLine with_chromium(CommandLine words, const CommandLine& arguments) {
  if (run_program({"sh", "-c", "command -v chromium"}).status != 0) {
    throw std::runtime_error("chromium is not on PATH; install Debian's package chromium");
  }
  words.insert(words.end(), {"chromium", "--headless", "--enable-logging=stderr", "--no-first-run",
                             "--disable-quic", "--disable-background-networking",
                             "--disable-component-update", "--disable-sync"});
  if (geteuid() == 0) {
    words.emplace_back("--no-sandbox");
  }
  words.insert(words.end(), arguments.begin(), arguments.end());
  return words;
}

constexpr const char* webgpu_sum = DOWNSHIFT_SOURCE_DIR "/samples/webgpu_sum/sum.html";

TEST(Browser, SweepFindsTheBugInTheWebGpuSample) {
  const Finished finished = downshift(
      with_chromium({"sweep", "--sizes=32,8", "--"}, {"--enable-unsafe-webgpu", webgpu_sum}));
  EXPECT_EQ(finished.status, 1) << finished.err;
  EXPECT_THAT(finished.out,
              AllOf(ContainsRegex("32 lanes: +The sum is 32896,"),
                    ContainsRegex("8 lanes: +The sum is 2080,"), HasSubstr("To find the shader")));
}

TEST(Browser, DiagnoseFindsAMissingBarrierAndGivesTheLabel) {
  std::string page = read_text(webgpu_sum);
  const std::string barrier = "workgroupBarrier();";
  write_text("racy.html", page.erase(page.find(barrier), barrier.size()));
  const Finished finished = downshift(
      with_chromium({"diagnose", "--subgroup-size=32", "--"},
                    {"--enable-unsafe-webgpu",
                     "--enable-dawn-features=use_user_defined_labels_in_backend", "racy.html"}));
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.out, AllOf(HasSubstr(": races: "), HasSubstr("sum.wgsl")));
}

// The browser draws with shaders of its own, which must not pass for the page's.
TEST(Browser, SweepFailsIfThePageGetsNoWebGpu) {
  const Finished finished = downshift(with_chromium({"sweep", "--sizes=32", "--"}, {webgpu_sum}));
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.out, HasSubstr("--enable-unsafe-webgpu"));
}

// Opens each page in a frame, and logs what a reader would see there.
constexpr const char* page_inspector = R"(<!DOCTYPE html>
<iframe src=run.html width=800></iframe><iframe src=sweep.html width=800></iframe>
<script>
onload = () => {
  console.log(JSON.stringify([...document.querySelectorAll("iframe")].map(({contentDocument: page}) => ({
    headline: page.querySelector("h1").innerText,
    text: page.body.innerText,
    code: page.body.textContent.includes("OpEntryPoint"),
    widths: [...page.images].map(image => image.naturalWidth),
    foreign: page.querySelectorAll("script, link, i").length,
    overflows: page.documentElement.scrollWidth > page.documentElement.clientWidth,
  }))));
  close();
};
</script>)";

TEST(Browser, ShowsThePagesAnswerFirstAndFoldsTheCode) {
  downshift({"run", "--profile=swiftshader", "--html=run.html", "--", evaluate,
             "subgroupClusteredAdd(i, 2) /* <i> */"});
  downshift(with_script({"sweep", "--sizes=2,4", "--compare=<i>.pgm", "--html=sweep.html"},
                        R"(printf 'P5 3 1 255 ab%s' $VK_DOWNSHIFT_SUBGROUP_SIZE >'<i>.pgm')"));
  write_text("inspector.html", page_inspector);
  const std::string log =
      run_program(
          with_chromium({"timeout", "200"},
                        {"--disable-gpu", "--allow-file-access-from-files", "inspector.html"}))
          .err;
  const size_t start = log.find("[{\"headline");
  ASSERT_NE(start, std::string::npos) << log;
  const auto pages =
      nlohmann::json::parse(log.substr(start, log.find("\", source: ", start) - start));

  EXPECT_EQ(pages.at(0).at("headline"), "1 shader refused.");
  EXPECT_THAT(pages.at(0).at("text").get<std::string>(), HasSubstr("Clustered"));
  EXPECT_THAT(pages.at(1).at("headline").get<std::string>(), HasSubstr("The runs disagree."));
  EXPECT_EQ(pages.at(1).at("widths"), nlohmann::json({3, 3, 3}));
  for (const auto& page : pages) {
    EXPECT_EQ(page.at("code"), true);
    EXPECT_THAT(page.at("text").get<std::string>(), testing::Not(HasSubstr("OpEntryPoint")));
    EXPECT_EQ(page.at("foreign"), 0);
    EXPECT_EQ(page.at("overflows"), false);
  }
}

}  // namespace
}  // namespace downshift::test
